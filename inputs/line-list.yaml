# The lines come from rows of start,end[,target bits per symbol], as in a .net file or a spreadsheet.
profile: adsl-down
lines: {file: data/lines.net}
