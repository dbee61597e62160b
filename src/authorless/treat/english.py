"""English stop words, by part of speech. Only grammatical words are here: none that could be a subject of study."""

DETERMINERS = """
    a an the this that these those my your his her its our their thy whose which whichever what whatever
    all another any both each either enough every few fewer less least many more most much neither no other several
    some such
""".split()

CONJUNCTIONS = """
    and but nor or so yet although as because if lest once than though unless when whenever where whereas wherever
    whether while whilst
""".split()

PREPOSITIONS = """
    aboard about above across after against along amid amidst among amongst around at before behind below beneath
    beside besides between beyond by despite down during except for from in inside into near of off on onto out
    outside over per since through throughout till to toward towards under underneath unlike until unto up upon via
    with within without
""".split()

PRONOUNS = """
    i me myself you yours yourself yourselves he him himself she hers herself it itself we us ours ourselves they them
    theirs themselves thou thee thine thyself ye who whom whoever one oneself others none anybody anyone anything
    everybody everyone everything nobody nothing somebody someone something
""".split()

AUXILIARIES = """
    am is are was were be been being have has had having hath hast do does did doing done doth dost can cannot could
    may might must ought shall shalt should will wilt would
""".split()

CONTRACTIONS = """
    i'm i've i'd i'll you're you've you'd you'll he's he'd he'll she's she'd she'll it's it'd it'll we're we've we'd
    we'll they're they've they'd they'll that's there's here's what's who's where's let's isn't aren't wasn't weren't
    ain't hasn't haven't hadn't don't doesn't didn't can't couldn't won't wouldn't shan't shouldn't mustn't needn't
""".split()

ADVERBS = """
    not again almost already also always anyhow anyway anywhere else elsewhere even ever everywhere further
    furthermore hence here hereby herein how however indeed instead just merely moreover never nevertheless now
    nowhere often only otherwise own perhaps quite rather same somehow sometimes somewhat somewhere still then thence
    there thereafter thereby therefore therein thereof thereto thus too very whence whereby wherein why yes
""".split()

FUNCTION_WORDS = (*DETERMINERS, *CONJUNCTIONS, *PREPOSITIONS)
STOP_WORDS = (*FUNCTION_WORDS, *PRONOUNS, *AUXILIARIES, *CONTRACTIONS, *ADVERBS)
