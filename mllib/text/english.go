package text

import "strings"

// English returns the function words of English, for [StopWords].
func English() []string { return strings.Fields(english) }

// By line: determiners, pronouns, question words, auxiliaries, contractions, prepositions, conjunctions and adverbs.
const english = `
a an the this that these those each every either neither some any no all both few many much more most less least other
	another such several own same
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers herself
	it its itself they them their theirs themselves someone something anyone anything everyone everything nobody nothing none
who whom whose which what when where why how whoever whatever whichever whenever wherever
am is are was were be been being have has had having do does did doing will would shall should can cannot could may might
	must ought
i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's she'd she'll it's it'll they're
	they've they'd they'll that's there's here's what's who's where's how's let's isn't aren't wasn't weren't hasn't haven't
	hadn't don't doesn't didn't won't wouldn't shan't shouldn't can't couldn't mustn't
about above across after against along among around as at before behind below beside between beyond by despite down during
	except for from in into of off on onto out over per since through throughout till to toward towards under until up upon
	via with within without
and but or nor so yet because although though if unless whether while whereas than
not also again already always almost else even ever here there however just never now often once only perhaps quite rather
	still then therefore thus too very
`
