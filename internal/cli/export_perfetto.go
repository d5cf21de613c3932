package cli

var perfettoFormat = exportFormat{}
