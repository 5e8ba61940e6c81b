<?php
class CartTest extends PHPUnit\Framework\TestCase {
    public function testMock(): void {
        $prices = $this->createMock(Prices::class);
        $prices->expects($this->exactly(2))->method('of')->willReturnMap([['tea', 1, 2.5], ['jam', 1, 4.0]]);
        $this->assertSame(6.5, (new Cart($prices))->add('tea')->add('jam')->total());
    }

    public function testPartialMock(): void {
        $cart = $this->getMockBuilder(Cart::class)->disableOriginalConstructor()->onlyMethods(['total'])->getMock();
        $cart->method('total')->willReturn(1.0);
        $this->assertSame(1.0, $cart->add('tea')->total());
    }

    public function testException(): void {
        $this->expectExceptionMessage('no item');
        (new Cart($this->createStub(Prices::class)))->add('');
    }

    /** @runInSeparateProcess */
    public function testIsolated(): void {
        $this->assertSame([0, 'EUR', 'open'], [Cart::$made, CURRENCY, getenv('SHOP')]);
    }

    /**
     * @runInSeparateProcess
     * @preserveGlobalState disabled
     */
    public function testIsolatedFailure(): void {
        $this->assertEquals(['a' => 1, 'b' => (object) ['c' => 2.0]], ['a' => 1, 'b' => (object) ['c' => 2.5]]);
    }

    /** @dataProvider names */
    public function testProvided(string $name): void {
        $this->expectOutputString('<é>');
        echo $name;
    }

    public static function names(): Generator {
        yield 'same' => ['<é>'];
        yield 'other' => ['&'];
    }

    public function testUnmetExpectation(): void {
        $this->createMock(Prices::class)->expects($this->once())->method('of');
    }

    public function testError(): void {
        $this->assertNull([][0]);
    }

    public function testSkipped(): void {
        $this->markTestSkipped('closed');
    }
}
