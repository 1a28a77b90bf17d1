package als

// Direct rules out conjugate gradients.
var Direct Option = optionFunc(func(s *settings) { s.direct = true })
