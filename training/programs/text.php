<?php
// Pages from templates and marked-up text: searching, replacing, escaping, formatting and buffered output.
namespace Training\Text;

require __DIR__ . '/common.inc';

final class Safe implements \Stringable
{
    public function __construct(private string $html) {}
    public function __toString(): string { return $this->html; }
}

final class Filters
{
    public static function upper($text) { return mb_strtoupper($text); }
    public static function title($text) { return ucwords(mb_strtolower($text)); }
    public static function short($text) { return mb_strlen($text) > 12 ? rtrim(mb_substr($text, 0, 12)) . '…' : str_pad($text, 12, '.'); }
    public static function slug($text) { return trim(preg_replace('/[^a-z0-9]+/', '-', strtolower(strtr($text, ['ü' => 'ue', '&' => 'and']))), '-'); }
    public static function camel($text) { return lcfirst(str_replace(' ', '', ucwords(str_replace(['-', '_'], ' ', $text)))); }
    public static function link($text) { return new Safe(sprintf('<a href="/find?q=%s">%s</a>', rawurlencode($text), escape($text))); }
    public static function digest($text) { return substr(hash('sha256', $text), 0, 8) . dechex(crc32($text)) . base64_encode($text); }
    public static function day($text) { return date('D, d M Y', 86400 * strlen($text) * 999); }
}

function escape(mixed $value): string
{
    return $value instanceof Safe ? (string) $value : htmlspecialchars((string) $value, ENT_QUOTES | ENT_SUBSTITUTE, 'UTF-8');
}

function render(string $template, array $context): string
{
    static $parsed = [];
    ob_start();
    foreach ($parsed[$template] ??= preg_split('/\{\{(.*?)}}/', $template, flags: PREG_SPLIT_DELIM_CAPTURE) as $index => $part) {
        if ($index % 2 == 0) {
            echo $part;
            continue;
        }
        $filters = array_map('trim', explode('|', $part));
        $value = $context[array_shift($filters)] ?? '';
        foreach ($filters as $filter) {
            $value = method_exists(Filters::class, $filter) ? Filters::$filter((string) $value) : $value;
        }
        echo escape($value);
    }
    return ob_get_clean();
}

function inline(string $text): string
{
    $html = '';
    for ($at = 0, $length = strlen($text); $at < $length; $at++) {
        $plain = strcspn($text, '*`', $at);
        $html .= substr($text, $at, $plain);
        if (($at += $plain) < $length && ($end = strpos($text, $text[$at], $at + 1)) !== false) {
            $tag = $text[$at] === '*' ? 'em' : 'code';
            $html .= "<$tag>" . substr($text, $at + 1, $end - $at - 1) . "</$tag>";
            $at = $end;
        }
    }
    return preg_replace_callback('/\b(?<number>\d+)\b/u', fn($match) => '<b>' . ($match['number'] * 2) . '</b>', $html);
}

function blocks(string $source): array
{
    $blocks = [];
    foreach (explode("\n", str_replace("\r\n", "\n", $source)) as $number => $line) {
        $content = ltrim($line);
        $indent = strlen($line) - strlen($content);
        if ('' === $content || str_starts_with($content, '//')) {
            continue;
        } elseif (preg_match('/^(#{1,3})\s+(.+)$/', $content, $match)) {
            $blocks[] = ['tag' => 'h' . strlen($match[1]), 'text' => $match[2], 'line' => $number];
        } elseif ($content[0] === '-' && strncmp($content, '--', 2) !== 0) {
            $blocks[] = ['tag' => 'li', 'text' => str_repeat('>', $indent >> 1) . substr($content, 2), 'line' => $number];
        } elseif ($blocks && $blocks[count($blocks) - 1]['tag'] == 'p' && !str_ends_with($content, '.')) {
            $blocks[array_key_last($blocks)]['text'] .= ' ' . $content;
        } else {
            $blocks[] = ['tag' => 'p', 'text' => wordwrap($content, 40), 'line' => $number];
        }
    }
    return $blocks;
}

$templates = times(20, fn() => implode("\n", times(6, fn() => '<td class="' . identifier() . '">{{ '
    . pick(['name', 'email', 'age', 'score', 'team']) . pick(['', '', ' | ' . pick(get_class_methods(Filters::class))]) . ' }}</td>')));
$index = [];
for ($page = 0; $page < 3500; $page++) {
    $source = implode("\n", times(12, fn() => pick(['', '', '## ', '- ', '  - ', '// ']) . sentence() . pick(['', '.', ' *now* or `never`'])));
    $html = '';
    foreach (blocks($source) as ['tag' => $tag, 'text' => $text]) {
        $html .= '<' . $tag . '>' . inline(escape($text)) . '</' . $tag . ">\n";
        $html .= render(pick($templates), person($page));
    }
    preg_match_all('/\w{4,}/', strip_tags($source), $words);
    foreach ($words[0] as $found) {
        $index[strtolower($found)][$page] = stripos($source, $found) + substr_count($found, 'e');
    }
    $date = (new \DateTimeImmutable("2020-01-01 10:00"))->modify("+$page days")->setTimezone(new \DateTimeZone('Europe/Paris'));
    echo $date->format(DATE_ATOM), basename(parse_url("https://example.org/pages/$page.html?x=1", PHP_URL_PATH)), $html;
}
