<?php
require __DIR__ . '/check.inc';
check(<<<'PHP'
[$b = IntlBreakIterator::createWordInstance('en'), $b->getText(), $b->first(), $b->next(), $b->setText('Où est 12 km?'), iterator_to_array($b), $b->getText(), $b->getLocale(1)]
[$b->first(), $b->next(), $b->getRuleStatus(), $b->getRuleStatusVec(), $b->next(2), $b->next(-1), $b->next(0), $b->current(), $b->previous(), $b->last(), $b->next(), $b->following(4), $b->preceding(4), $b->isBoundary(3), $b->isBoundary(2), $b->current(), $b->following(99), $b->preceding(-1)]
[$p = $b->getPartsIterator(), iterator_to_array($p), iterator_to_array($b->getPartsIterator(1)), iterator_to_array($b->getPartsIterator(2)), $p->getBreakIterator() === $b, $p->rewind(), $p->getRuleStatus(), $p->current()]
[$b->following(5), $c = clone $b, $c->current(), $c == $b, $c->next(), $c == $b, $c->getText(), $b->getErrorMessage(), $b->getIterator()]
strstr(print_r($b, true), '[type]', true)
$b->getPartsIterator(5)
$b->following(1 << 40)
$b->next(1 << 40)
$b->getLocale(5)
array_map(fn($kind) => ($i = IntlBreakIterator::{"create{$kind}Instance"}()) && $i->setText("Hi e\u{301}. So") ? iterator_to_array($i) : 0, ['Character', 'CodePoint', 'Line', 'Sentence', 'Title'])
[$p = IntlBreakIterator::createCodePointInstance(), $p->getLastCodePoint(), $p->setText("aé\xff€"), $p->next(), $p->next(), $p->getLastCodePoint(), $p->next(), $p->getLastCodePoint(), $p->last(), $p->getLastCodePoint(), $p->next(), $p->previous(), $p->getLastCodePoint(), $p->following(2), $p->preceding(2), $p->isBoundary(2), $p->first(), $p->next(2), $p->next(9), $p->current(), $p->getLocale(0), iterator_to_array($p->getPartsIterator())]
[$r = new IntlRuleBasedBreakIterator('!!forward; [a-z]+ {7}; [^a-z];'), $r->setText('ab c'), iterator_to_array($r), $r->getRules(), $k = new IntlRuleBasedBreakIterator($r->getBinaryRules(), true), $k->setText('xy z'), $k->next(), $k->getRuleStatus()]
new IntlRuleBasedBreakIterator('[a')
new IntlRuleBasedBreakIterator("\xff")
new IntlRuleBasedBreakIterator('nonsense', true)
$r->__construct('.;')
unconstructed('IntlRuleBasedBreakIterator')->first()
iterator_to_array(unconstructed('IntlRuleBasedBreakIterator'))
clone unconstructed('IntlRuleBasedBreakIterator')
new IntlPartsIterator()->getBreakIterator()
PHP);
