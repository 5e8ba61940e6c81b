<?php
// Compiles the routes of a REST interface with Symfony's Routing, generates URLs and matches them again.
// Needs: php-symfony-routing

use Symfony\Component\Routing\Exception\{MethodNotAllowedException, ResourceNotFoundException};
use Symfony\Component\Routing\Generator\UrlGenerator;
use Symfony\Component\Routing\Matcher\CompiledUrlMatcher;
use Symfony\Component\Routing\Matcher\Dumper\CompiledUrlMatcherDumper;
use Symfony\Component\Routing\{RequestContext, Route, RouteCollection};

error_reporting(E_ALL & ~E_DEPRECATED);
require 'Symfony/Component/Routing/autoload.php';

const VERSIONS = 11;
const REQUESTS = 8000;
const RESOURCES = ['users', 'teams', 'orders', 'invoices', 'products', 'reviews', 'tickets', 'articles', 'albums', 'events', 'places', 'tags'];

function pick(array $choices): mixed
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

function routes(int $version): RouteCollection
{
    $all = new RouteCollection();
    foreach (RESOURCES as $name) {
        $routes = new RouteCollection();
        $routes->add('list', new Route('/', methods: ['GET']));
        $routes->add('create', new Route('/', methods: ['POST']));
        $routes->add('page', new Route('/page/{page<\d+>?1}'));
        $routes->add('show', new Route('/{id}.{_format}', ['_format' => 'html'], ['id' => '\d+', '_format' => 'html|json'], methods: ['GET']));
        $routes->add('update', new Route('/{id<\d+>}', methods: ['PUT', 'PATCH']));
        $routes->add('archive', new Route('/{_locale<en|de|fr>}/{year<\d{4}>}/{slug}', options: ['utf8' => true]));
        $routes->add('file', new Route('/{id<\d+>}/files/{path<.+>}', host: '{tenant}.example.org'));
        foreach (array_rand(array_flip(RESOURCES), 4) as $child) {
            $routes->add("$child.show", new Route("/{id<\d+>}/$child/{slug}", methods: ['GET']));
        }
        $routes->addPrefix("/v$version/$name");
        $routes->addNamePrefix("$name.");
        $routes->addDefaults(['_controller' => ucfirst($name) . 'Controller']);
        $all->addCollection($routes);
    }
    return $all;
}

function value_for(string $variable): int|string
{
    return match ($variable) {
        'id', 'page' => mt_rand(1, 99999),
        'year' => mt_rand(1990, 2030),
        '_format' => pick(['html', 'json']),
        '_locale' => pick(['en', 'de', 'fr']),
        'tenant' => pick(['www', 'acme']),
        'path' => 'docs/' . mt_rand(1, 50) . '/read me.txt',
        'slug' => pick(['hello-world', 'crème-brûlée', 'q&a', 'top-' . mt_rand(3, 100)]),
    };
}

mt_srand(23);
$digest = hash_init('md5');
$matched = 0;
for ($version = 1; $version <= VERSIONS; $version++) {
    $routes = routes($version);
    $names = array_keys($routes->all());
    $context = new RequestContext(host: 'www.example.org');
    $matcher = new CompiledUrlMatcher((new CompiledUrlMatcherDumper($routes))->getCompiledRoutes(), $context);
    $generator = new UrlGenerator($routes, $context);
    for ($request = 0; $request < REQUESTS; $request++) {
        $name = pick($names);
        $parameters = $request % 5 ? [] : ['sort' => 'name', 'filter' => ['since' => $request]];
        foreach ($routes->get($name)->compile()->getVariables() as $variable) {
            $parameters[$variable] = value_for($variable);
        }
        $url = $generator->generate($name, $parameters, UrlGenerator::ABSOLUTE_URL);
        ['host' => $host, 'path' => $path] = parse_url($url);
        $context->setHost($host)->setMethod(pick(['GET', 'GET', 'GET', 'GET', 'HEAD', 'POST', 'PUT']));
        try {
            $result = json_encode($matcher->match($request % 20 ? $path : "/old$path"));
            $matched++;
        } catch (MethodNotAllowedException $error) {
            $result = implode(',', $error->getAllowedMethods());
        } catch (ResourceNotFoundException $error) {
            $result = $error->getMessage();
        }
        hash_update($digest, $url . $result);
    }
}
printf("%d matched %s\n", $matched, hash_final($digest));
