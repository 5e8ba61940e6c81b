<?php
// Whatever is moved, adopted, copied or dropped, the links between nodes agree, and so do the live lists.
require __DIR__ . '/helpers.inc';

function check(DOMNode|Dom\Node $node): int
{
    $elements = $index = 0;
    for ($child = $node->firstChild, $previous = null; $child; [$previous, $child] = [$child, $child->nextSibling]) {
        $isLinked = $child->parentNode === $node && $child->previousSibling === $previous && $node->childNodes[$index++] === $child;
        if (!$isLinked || $child->ownerDocument !== ($node->ownerDocument ?? $node)) throw new AssertionError('broken links');
        if ($child->nodeType !== XML_ELEMENT_NODE) continue;
        if ($child->localName === 'b' && $child->namespaceURI !== 'urn:p') throw new AssertionError('lost namespace');
        $elements += 1 + check($child);
    }
    if ($node->lastChild !== $previous) throw new AssertionError('wrong last child');
    return $elements;
}

$xml = '<r xmlns:p="urn:p"><a p:k="1">t<p:b><p:b/></p:b></a><!--c--><a xmlns="urn:d"><p:b>u</p:b></a></r>';
$random = new Random\Randomizer(new Random\Engine\Mt19937(7));
$pick = fn (array $choices) => $choices[$random->getInt(0, count($choices) - 1)];
foreach (['classic' => document(...), 'modern' => Dom\XMLDocument::createFromString(...)] as $kind => $parse) {
    for ($round = $checks = 0; $round < 60; $round++) {
        $documents = [$parse($xml), $parse($xml)];
        $lists = array_map(fn ($document) => $document->getElementsByTagName('*'), $documents);
        $held = [...$lists[0], ...$lists[1]];
        for ($step = 0; $step < 20; $step++) {
            [$one, $other] = [$pick($held), $pick($held)];
            try {
                match ($random->getInt(0, 7)) {
                    0 => $one->appendChild($other),
                    1 => $one->before('x', $other),
                    2 => $one->replaceWith($other),
                    3 => $one->textContent = 'y',
                    4 => $one->prepend($one->ownerDocument->adoptNode($other)),
                    5 => $held[] = $one->appendChild($one->ownerDocument->importNode($other->cloneNode(true), true)),
                    6 => $one->normalize(),
                    7 => $held = [$other, ...array_filter($held, fn ($node) => $node !== $one)],
                };
            } catch (DOMException) {
            }
            foreach ($held as $node) check($node);
            foreach ($documents as $index => $document) $checks += check($document) === count($lists[$index]);
        }
    }
    echo "$kind: $checks\n";
}
