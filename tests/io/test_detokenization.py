from cdecr.io.detokenization import detokenize


def test_detokenize_applies_english_spacing():
    sentences = [line.split() for line in ('Lee ( 7 - year - old ) said " no " .', "It did n't cost $ 5 !", "End")]
    detokenized = detokenize(sentences, paragraph_starts={2})
    assert detokenized.text == 'Lee (7-year-old) said "no". It didn\'t cost $5!\n\nEnd'
    assert [[detokenized.text[start:end] for start, end in spans] for spans in detokenized.token_spans] == sentences
