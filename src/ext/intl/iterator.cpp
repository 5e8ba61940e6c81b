#include "ext/intl/iterator.h"

#include "ext/intl/forms.h"

namespace zou::intl {

namespace {

struct Iterator : Holder<"IntlIterator", std::unique_ptr<ObjectIterator>> {
    void visit(ValueVisitor visitor) const {
        if (handle) handle->visit_values(visitor);
    }
};

class ListIterator final : public ObjectIterator {
public:
    explicit ListIterator(ArrayRc items) : items_(std::move(items)) {}

    void rewind() override { index_ = 0; }
    bool valid() override { return items_->contains(index_); }
    Owned current() override { return valid() ? items_->get(index_) : Value(); }
    Owned key() override { return std::max<int64_t>(index_, 0); }
    void next() override { ++index_; }
    void visit_values(ValueVisitor visitor) override { visitor(items_); }

private:
    ArrayRc items_;
    int64_t index_ = -1;
};

template <auto step> auto forward(Iterator& self) { return (self.get()->*step)(); }

constexpr Forms operations[] = {
    only_method<forward<&ObjectIterator::current>>("current(): tentative mixed"),
    only_method<forward<&ObjectIterator::key>>("key(): tentative mixed"),
    only_method<forward<&ObjectIterator::next>>("next(): tentative void"),
    only_method<forward<&ObjectIterator::rewind>>("rewind(): tentative void"),
    only_method<forward<&ObjectIterator::valid>>("valid(): tentative bool"),
};
constexpr BuiltinClass classes[] = {
    intl_class<Iterator>("class IntlIterator implements Iterator").with(methods_of<operations>)};
ZOU_BUILTINS("intl", .classes = classes);

} // namespace

Rc<Object> make_iterator(Class* klass, std::unique_ptr<ObjectIterator> iterator) {
    Rc<Object> object = instantiate(klass);
    object->native<Iterator>().handle = std::move(iterator);
    return object;
}

ObjectIterator& iterator_of(Object* object) { return *object->native<Iterator>().get(); }

Rc<Object> make_iterator(UEnumeration* names) {
    return make_iterator(builtin_class<"IntlIterator">(), std::make_unique<ListIterator>(list_of(names)));
}

} // namespace zou::intl
