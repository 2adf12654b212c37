package xquery

var formatFunctions = functions{}
