<?xml version="1.0" encoding="UTF-8"?>
<phpunit bootstrap="src/Cart.php" cacheResult="false" verbose="true">
    <testsuites>
        <testsuite name="shop"><directory>tests</directory></testsuite>
    </testsuites>
    <php>
        <const name="CURRENCY" value="EUR"/>
        <env name="SHOP" value="open"/>
    </php>
    <logging><junit outputFile="junit.xml"/></logging>
</phpunit>
