package cli

var zipFormat = exportFormat{}
