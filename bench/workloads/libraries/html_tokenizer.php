<?php
// Tokenizes generated web pages with Masterminds' HTML5 parser, and writes them again without unsafe markup.
// Needs: php-masterminds-html5

use Masterminds\HTML5\Elements;
use Masterminds\HTML5\Parser\{EventHandler, Scanner, Tokenizer};

error_reporting(E_ALL & ~E_DEPRECATED);
require 'Masterminds/HTML5/autoload.php';

const PAGES = 60;
const PASSES = 14;

final class Sanitizer implements EventHandler
{
    private const ATTRIBUTES = ['href' => true, 'src' => true, 'alt' => true, 'class' => true, 'title' => true];

    public string $html = '';
    private array $open = [];

    public function doctype($name, $idType = 0, $id = null, $quirks = false) { $this->html .= "<!doctype $name>"; }
    public function comment($cdata) {}
    public function cdata($data) { $this->text($data); }
    public function processingInstruction($name, $data = null) {}
    public function parseError($msg, $line, $col) { $this->html .= "<!-- $line:$col -->"; }

    public function startTag($name, $attributes = [], $selfClosing = false)
    {
        $this->html .= "<$name";
        foreach (array_intersect_key($attributes, self::ATTRIBUTES) as $attribute => $value) {
            $this->html .= " $attribute=\"" . htmlspecialchars($value ?? '') . '"';
        }
        $this->html .= '>';
        if (!Elements::isA($name, Elements::VOID_TAG)) {
            $this->open[] = $name;
        }
        return Elements::element($name);
    }

    public function endTag($name)
    {
        while (in_array($name, $this->open, true)) {
            $this->html .= '</' . ($last = array_pop($this->open)) . '>';
            if ($last === $name) {
                break;
            }
        }
    }

    public function text($cdata)
    {
        if (!in_array(end($this->open), ['script', 'style'], true)) {
            $this->html .= htmlspecialchars($cdata);
        }
    }

    public function eof() { $this->endTag('html'); }
}

function pick(array $choices): mixed
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function words(int $count): string
{
    $pool = ['the', 'river', 'market', 'opens', 'early', 'and', 'every', 'visitor', 'finds', 'naïve', 'prices', 'there', 'today', '&amp;', '&#8212;', 'caf&eacute;'];
    return implode(' ', array_map(fn() => pick($pool), range(1, $count)));
}

function markup(int $depth): string
{
    $children = fn() => implode("\n", array_map(fn() => markup($depth - 1), range(1, mt_rand(2, 5))));
    return match ($depth > 0 ? mt_rand(5, 9) : mt_rand(0, 5)) {
        0, 1 => '<p>' . words(mt_rand(5, 30)) . ' <em>' . words(2) . '</em><br>' . words(6) . '</p>',
        2 => '<a href="/page?id=' . mt_rand(1, 999) . '&amp;ref=top" onclick=\'track(this)\' TITLE="' . words(2) . '">' . words(3) . '</a>',
        3 => '<img src=/images/' . mt_rand(1, 99) . '.png alt="' . words(3) . '" loading=lazy />',
        4 => pick(['<!-- advert -->', '<script>if (a < b) { show("<b>"); }</script>', '<input type="checkbox" checked disabled>']),
        5 => '<ul class="list">' . str_repeat('<li><span>' . words(3) . '</span></li>', mt_rand(2, 6)) . '</ul>',
        6, 7 => '<div class="row col-' . mt_rand(1, 12) . "\" data-depth=\"$depth\">{$children()}</div>",
        8 => '<section id="s' . mt_rand(1, 999) . '"><h2>' . words(4) . "</h2>{$children()}</section>",
        9 => '<table><tr><th scope=row>' . words(1) . "</th><td>{$children()}</td></tr></table>",
    };
}

mt_srand(26);
$pages = array_map(
    fn() => '<!DOCTYPE html><html lang="en"><head><title>' . words(4) . '</title><style>p > a { color: red }</style></head><body>'
        . markup(4) . markup(4) . '</body></html>',
    range(1, PAGES),
);
$digest = hash_init('md5');
$bytes = 0;
for ($pass = 0; $pass < PASSES; $pass++) {
    foreach ($pages as $page) {
        $sanitizer = new Sanitizer();
        (new Tokenizer(new Scanner($page), $sanitizer))->parse();
        $bytes += strlen($sanitizer->html);
        hash_update($digest, $sanitizer->html);
    }
}
printf("%d bytes %s\n", $bytes, hash_final($digest));
