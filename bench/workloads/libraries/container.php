<?php
// Autowires, compiles and dumps Symfony service containers for a generated application, then fetches its services.
// Needs: php-symfony-dependency-injection php-symfony-config

use Symfony\Component\DependencyInjection\Argument\TaggedIteratorArgument;
use Symfony\Component\DependencyInjection\{ChildDefinition, ContainerBuilder, Reference};
use Symfony\Component\DependencyInjection\Dumper\PhpDumper;

error_reporting(E_ALL & ~E_DEPRECATED);
require 'Symfony/Component/DependencyInjection/autoload.php';
require_once 'Symfony/Component/Config/autoload.php';

const SERVICES = 160;
const ENVIRONMENTS = 24;
const REQUESTS = 20;

interface Listener {}

abstract class Service
{
    public array $options = [];

    public function configure(string $name, mixed $value): void { $this->options[$name] = $value; }
}

final class Dispatcher
{
    public function __construct(public iterable $listeners) {}
}

/** Each service depends on a few of those before it. */
function declare_services(): void
{
    $code = 'namespace App;';
    for ($n = 0; $n < SERVICES; $n++) {
        $parameters = [];
        for ($i = $n ? mt_rand(1, 4) : 0; $i > 0; $i--) {
            $parameters[] = 'public Service' . mt_rand(0, $n - 1) . " \$helper$i";
        }
        array_push($parameters, 'public string $directory', 'public int $retries = 3');
        $code .= "class Service$n extends \\Service " . ($n % 6 ? '' : 'implements \Listener')
            . ' { public function __construct(' . implode(', ', $parameters) . ') {} }';
    }
    eval($code);
}

function build(int $environment): ContainerBuilder
{
    $builder = new ContainerBuilder();
    $builder->setResourceTracking(false);
    $builder->setParameter('root', "/srv/site$environment");
    $builder->setParameter('cache', '%root%/var/cache');
    $builder->setParameter('limits', ['memory' => 64 << $environment % 3, 'paths' => ['%root%/src', '%cache%/pools']]);
    $builder->registerForAutoconfiguration(Listener::class)->addTag('listener');
    $builder->register('base')->setAbstract(true)->addMethodCall('configure', ['limits', '%limits%']);
    for ($n = 0; $n < SERVICES; $n++) {
        $definition = $n % 5 === 1 ? $builder->setDefinition("App\\Service$n", new ChildDefinition('base')) : $builder->register("App\\Service$n");
        $definition->setClass("App\\Service$n")->setAutowired(true)->setAutoconfigured(true)->setPublic($n % 4 === 3)
            ->setArgument('$directory', "%cache%/$n");
        if ($n > 0 && mt_rand(0, 3) === 0) {
            $definition->addMethodCall('configure', ['peer', new Reference('App\Service' . mt_rand(0, $n - 1))]);
            $builder->setAlias("app.service_$n", "App\\Service$n");
        }
    }
    $builder->register(Dispatcher::class, Dispatcher::class)->setPublic(true)->addArgument(new TaggedIteratorArgument('listener'));
    $builder->compile();
    return $builder;
}

mt_srand(22);
declare_services();
$digest = hash_init('md5');
for ($environment = 0; $environment < ENVIRONMENTS; $environment++) {
    $class = "Container$environment";
    $code = (new PhpDumper(build($environment)))->dump(['class' => $class, 'debug' => false]);
    hash_update($digest, $code);
    eval("?>$code");
    for ($request = 0; $request < REQUESTS; $request++) {
        $container = new $class();
        for ($n = 3; $n < SERVICES; $n += 4) {
            hash_update($digest, $container->get("App\\Service$n")->directory);
        }
        hash_update($digest, (string) iterator_count($container->get(Dispatcher::class)->listeners));
    }
}
printf("%d containers %s\n", ENVIRONMENTS, hash_final($digest));
