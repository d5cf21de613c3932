package cli

var otlpFormat = exportFormat{}
