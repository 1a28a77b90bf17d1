package rtype

const entryPointSize = 8
