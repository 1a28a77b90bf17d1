package rtype

const entryPointSize = 10
