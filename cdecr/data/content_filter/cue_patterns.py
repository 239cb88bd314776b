"""The regular expressions that identify boilerplate within one sentence.

Unless a comment says otherwise, a pattern applies to `Sentence.key`: "We're sorry!" is matched as "we re sorry".
"""

import re


def _compile_alternatives(*alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(alternatives)})\b")


def _index_by_keyword(patterns: dict[str, str]) -> dict[str, re.Pattern[str]]:
    """Map each space-separated keyword to its pattern, which is only searched for in sentences with that word."""
    return {word: _compile_alternatives(pattern) for words, pattern in patterns.items() for word in words.split()}


_GAP = r"(?:\w+ ){0,6}"
_ITEM = r"(?:article|story|content|report|post|piece|page|video|column)"
_SITE = r"(?:site|website|page|form|browser)"
_NETWORK = r"(?:twitter|facebook|instagram|linkedin|whatsapp|youtube|tiktok|telegram|bluesky|threads|reddit|x|email)"
_PRODUCT = r"(?:newsletters?|inbox|alerts|podcasts?|subscription|subscribers?|our \w+ app|our app|mailing list)"

# Matches a whole sentence.
LABEL = _compile_alternatives(
    r"advert(?:isement|ising)?s?|ad|sponsored(?: content| links)?|skip (?:ad|advertisement|to (?:main )?content)",
    rf"(?:advertisement )?(?:{_ITEM} )?continue[sd] (?:below|after)(?: this| the)?(?: ad| advertisement)?",
    rf"(?:(?:share|tweet|print|email|save|comments?|copy link|{_NETWORK})(?: this)?(?: {_ITEM})? ?){{1,8}}",
    r"subscribe(?: now| today| here)?|sign (?:up|in)|log ?in|donate(?: now| today)?|loading|back to top",
    r"(?:show|hide|toggle) caption|slideshow \d+ images",
)

# Matches the start of a sentence.
PROMPT = _compile_alternatives(
    rf"(?:please )?(?:subscribe|sign ?up|donate) (?:to our|for our|here|now|today|below|for free|{_GAP}{_PRODUCT})",
    r"(?:please )?(?:subscribe (?:to|for|and|on)|sign up to (?:receive|get))",
    r"(?:please )?(?:click|tap) (?:here|on the|the link|below|to)",
    rf"(?:please |you can (?:also )?)?(?:follow (?!up )|(?:like|join|find|connect with) (?:us|me|him|her) ){_GAP}"
    rf"on {_NETWORK}",
    rf"(?:please )?share (?:this {_ITEM}|(?:this |it )?(?:on|via) {_NETWORK})",
    rf"(?:get|receive|download|join|try|listen to) (?:our|the|a|all|more|breaking|daily|free) {_GAP}{_PRODUCT}",
    rf"(?:please )?(?:support(?! for| from| of| among)|help (?:us )?(?:fund|support|keep|sustain)) {_GAP}"
    r"(?:journalism|newsroom|our reporting)",
    rf"(?:please )?(?:become|consider becoming) an? {_GAP}(?:subscriber|supporter|member today)",
    r"please consider (?:making an? |a )?(?:\w+ )?(?:contribut|donat|subscri|support)\w+",
    r"thanks? (?:you )?for (?:reading|subscribing|signing up|supporting our)",
    r"by (?:subscribing|signing up|registering|submitting|clicking|continuing|using this) (?:\w+ ){0,8}you (?:\w+ )?"
    r"(?:agree|agreeing|accept|consent|acknowledge|confirm)",
    r"copyright (?:c |\xa9 ?)?(?:19|20)\d\d",
    rf"(?:this {_ITEM}|the story) (?:was|has been|is being|will be) (?:updated|corrected|amended|edited) "
    r"(?:to|with|on|at|as|for)",
    rf"this {_ITEM} (?:has been (?:updated|corrected)|(?:was |is )?(?:originally|first) (?:published|appeared))",
    rf"an? (?:earlier|previous) version of this {_ITEM}|a version of this {_ITEM}",
    r"this is a (?:developing|breaking)(?: news)? story|(?:please )?check back for (?:more )?updates",
    rf"the (?:views|opinions)(?: and opinions)? expressed (?:in this|here|by {_GAP}are (?:their|his|her) own)",
    r"send (?:letters|tips|a tip|us your|your (?:tips|letters|comments))|(?:have|got) a (?:news |story )?tip",
    r"enlarge this image|visit (?:\w+ ){1,4}homepage",
)

# Matches anywhere in a sentence.
APPEALS = _index_by_keyword(
    {
        "inbox": r"(?:to|in|into|meet) your inbox",
        "newsletter newsletters": rf"(?:sign up|subscribe) (?:\w+ )?(?:for|to) our {_GAP}newsletters?"
        r"|manage newsletters",
        "unsubscribe": r"unsubscribe at any time|you (?:can|may) unsubscribe",
        "reserved": r"all rights reserved",
        "redistributed": r"may not be published broadcast",
        "click": r"click here",
        "agree": rf"you agree to {_GAP}(?:terms|privacy policy|receive)",
        "privacy": r"our privacy (?:policy|notice)|privacy policy and terms of (?:service|use) apply",
        "contributed": rf"contributed (?:\w+ )?to this {_ITEM}|contributed (?:additional )?reporting",
        "journalism": r"support(?:ing)? our (?:\w+ )?journalism",
        "promo": r"use (?:the )?promo code",
        "commission": rf"we (?:may )?(?:earn|receive) {_GAP}commission",
    }
)

# Matches anywhere in a sentence of a paywall, a consent dialog, a bot check or an error page.
WALLS = _index_by_keyword(
    {
        "subscribers members": rf"this (?:\w+ )?{_ITEM} is (?:only )?(?:for|available|reserved|exclusive\w*) {_GAP}"
        r"(?:subscribers|members)|^(?:for )?subscribers only$",
        "subscriber account": r"^already (?:an? (?:\w+ )?subscriber|have an account)|^create (?:a|your) free account",
        "reading": r"^(?:to )?(?:continue|keep) reading|(?:subscribe|subscription|register|in|up) to \w+ reading$",
        "log login sign register": r"^(?:please (?:log ?in|sign in|register)|(?:log ?in|sign in) (?:or|to))",
        "articles stories": rf"(?:you (?:have|ve)|your) {_GAP}(?:free|limit of) (?:\w+ )?(?:articles|stories)",
        "limit": rf"you (?:have|ve) reached (?:your|the) {_GAP}(?:article|story) limit",
        "trial subscription": r"^(?:start|begin) (?:your|a) free trial"
        r"|^your (?:free )?(?:trial|subscription) (?:has|is)",
        "cookies": rf"(?:we|(?:this|our) {_SITE}|our partners) uses? cookies|^(?:accept|reject|manage) (?:all )?cookies"
        r"|(?:enable|allow) (?:\w+ and )?cookies (?:to continue|in your)|^please enable cookies",
        "javascript js": rf"(?:^|please |you need to |you must )(?:enable|turn on) (?:javascript|js)"
        rf"|this {_SITE} requires javascript"
        r"|^javascript (?:is|must be) (?:\w+ )?(?:disabled|required|enabled|available)|supports javascript and cookies",
        "blocker adblocker": r"(?:disable|turn off) your (?:ad ?)blocker|you (?:re|are) using an ad ?blocker",
        "robot human": r"(?:verify|verifying|confirm|prove|know|sure) (?:that )?you (?:are|re) (?:not )?(?:a )?"
        r"(?:robot|human)|^are you a robot$",
        "captcha recaptcha": r"protected by recaptcha|^(?:please )?(?:complete|solve) the captcha",
        "browser": r"^checking your browser|^your browser (?:is|does)",
        "unusual": r"unusual (?:activity|traffic) from your",
        "denied forbidden": r"^(?:error )?(?:403 )?(?:access denied|forbidden)$|^access to this page has been denied",
        "permission": r"^you (?:don t|do not) have permission to access",
        "found": r"^(?:error )?(?:404 )?(?:page )?not found$",
        "page": r"the page you (?:are|re|were) looking for|the page you requested",
        "unavailable available": rf"(?:this|our) (?:{_SITE}|{_ITEM}) is (?:currently )?(?:un|not )available in",
    }
)

# These match the start of `Sentence.text`, because they depend on punctuation.
_LIST_LABEL = (
    r"most (?:read|popular|viewed)|trending(?: now)?|(?:top|more|related) (?:stories|articles|coverage|content|news)"
    r"|you (?:may|might) also like|recommended(?: for you)?|more (?:from|on) [\w ]{1,30}(?=:)"
)
_LINK_LABEL = (
    r"read (?:more|also|next)|(?:also|must)[ -]read|see (?:also|more)|related(?: story| video| article)?|read"
    r"|watch(?: more| now)?|don.t miss|full coverage|more|up next"
)
TEASER = re.compile(rf"[\[(*\s]*(?:(?P<list>{_LIST_LABEL})|{_LINK_LABEL})\s*(?:[:|>\xbb]|\Z)", re.IGNORECASE)
CREDIT = re.compile(
    r"[\[(]?(?:\xa9|(?:Additional r|R)eporting by [A-Z]|(?:Editing|Writing) by [A-Z]|Contributing:"
    r"|(?:Photo|Image)(?: credit)?:[^.]{0,60}\Z|\([\w .'/-]{0,50}(?:AP Photo|Getty Images|/Reuters)[\w .'/-]{0,50}\)\Z)"
)

# A sentence that matches both is boilerplate if it is adjacent to boilerplate.
READER_ADDRESS = _compile_alternatives("we|our|us|you|your|please")
PUBLISHER_TERM = _compile_alternatives(
    r"subscri\w+|newsletters?|donat\w+|journalism|newsroom|readers?|paywall|membership|contribution|cookies|browser",
    r"privacy|e ?mail|unlimited access|free trial|your (?:account|trial|support)",
)
ATTRIBUTION = _compile_alternatives("said|says|told|wrote|tweeted|added|asked|warned|according to|reads|stated")
