package cli

var parquetFormat = exportFormat{}
