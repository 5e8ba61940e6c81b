<?php
// Turns graphs of objects into JSON and CSV with Symfony's Serializer, and back again.
// Needs: php-symfony-serializer php-symfony-property-access php-symfony-property-info

use Symfony\Component\PropertyInfo\Extractor\ReflectionExtractor;
use Symfony\Component\Serializer\Encoder\{CsvEncoder, JsonEncoder};
use Symfony\Component\Serializer\NameConverter\CamelCaseToSnakeCaseNameConverter;
use Symfony\Component\Serializer\Normalizer\{ArrayDenormalizer, BackedEnumNormalizer, DateTimeNormalizer, ObjectNormalizer};
use Symfony\Component\Serializer\Serializer;

error_reporting(E_ALL & ~E_DEPRECATED);
require 'Symfony/Component/Serializer/autoload.php';
require_once 'Symfony/Component/PropertyAccess/autoload.php';
require_once 'Symfony/Component/PropertyInfo/autoload.php';

const ALBUMS = 2800;

enum Genre: string
{
    case Jazz = 'jazz';
    case Folk = 'folk';
    case Techno = 'techno';
}

final class Artist
{
    public function __construct(public readonly string $fullName, public readonly ?string $homeTown = null) {}
}

final class Track
{
    public string $title;
    public int $lengthInSeconds;
    public float $rating;
    public ?Artist $guest = null;
}

final class Album
{
    private array $tracks = [];
    private bool $available = false;

    public function __construct(private int $id, private Artist $artist, private Genre $genre, private DateTimeImmutable $releasedAt) {}

    public function getId(): int { return $this->id; }
    public function getArtist(): Artist { return $this->artist; }
    public function getGenre(): Genre { return $this->genre; }
    public function getReleasedAt(): DateTimeImmutable { return $this->releasedAt; }
    public function isAvailable(): bool { return $this->available; }
    public function setAvailable(bool $available): void { $this->available = $available; }
    public function getTracks(): array { return $this->tracks; }
    public function addTrack(Track $track): void { $this->tracks[] = $track; }
    public function removeTrack(Track $track): void { $this->tracks = array_filter($this->tracks, fn($other) => $other !== $track); }
}

function pick(array $choices): mixed
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function artist(): Artist
{
    return new Artist(pick(['Ada', 'Léo', 'Mina']) . ' ' . pick(['Stone', "O'Hara", 'Voß']), pick([null, 'Oslo', 'São Paulo']));
}

function album(int $id): Album
{
    $album = new Album($id, artist(), pick(Genre::cases()), new DateTimeImmutable('@' . mt_rand(0, 1700000000)));
    $album->setAvailable($id % 3 > 0);
    for ($i = mt_rand(3, 12); $i > 0; $i--) {
        $track = new Track();
        $track->title = pick(['Blue', 'Slow', '"Late"']) . ' ' . pick(['train', 'morning, again', 'waltz']);
        $track->lengthInSeconds = mt_rand(60, 600);
        $track->rating = mt_rand(2, 10) / 2.0;
        $track->guest = mt_rand(0, 4) ? null : artist();
        $album->addTrack($track);
    }
    return $album;
}

mt_srand(28);
date_default_timezone_set('UTC');
$objects = new ObjectNormalizer(null, new CamelCaseToSnakeCaseNameConverter(), null, new ReflectionExtractor());
$serializer = new Serializer(
    [new BackedEnumNormalizer(), new DateTimeNormalizer(), new ArrayDenormalizer(), $objects],
    [new JsonEncoder(), new CsvEncoder()],
);
$digest = hash_init('md5');
for ($id = 0; $id < ALBUMS; $id++) {
    $json = $serializer->serialize(album($id), 'json');
    $copy = $serializer->deserialize($json, Album::class, 'json');
    hash_update($digest, $json . $serializer->serialize($copy->getTracks(), 'csv', ['ignored_attributes' => ['guest']]));
}
printf("%d albums %s\n", ALBUMS, hash_final($digest));
