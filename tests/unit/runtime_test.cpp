#include "base/permanent.h"
#include "runtime/executor.h"
#include "runtime/objects.h"
#include "runtime/properties.h"
#include "runtime/symbols.h"
#include "vm/request.h"

#include <gtest/gtest.h>
#include <map>
#include <random>
#include <set>

namespace zou {
namespace {

void run(std::string_view source) { run_main_unit(compile_source(source, "test", SourceKind::Code)); }

TEST(NameTable, AgreesWithAMapAndKeepsItsOrder) {
    std::mt19937 random(1);
    NameTable<int> table;
    std::map<std::string, int*> model;
    std::vector<String*> order;
    for (int step = 0; step < 2000; ++step) {
        const std::string name = "name" + std::to_string(random() % 700);
        ASSERT_EQ(table.find(name), model[name]);
        if (!model[name]) order.push_back(intern(name));
        table.set(intern(name), model[name] = make_permanent<int>(step));
    }
    EXPECT_EQ(std::vector(table.names().begin(), table.names().end()), order);
    for (size_t i = 0; i < order.size(); ++i) EXPECT_EQ(table.begin()[i], model[std::string(order[i]->view())]);
}

TEST(Collector, FreesExactlyWhatNoRootReaches) {
    for (unsigned seed = 0; seed < 50; ++seed) {
        run_request([seed] {
            std::mt19937 random(seed);
            constexpr size_t count = 60;
            std::vector<Rc<Object>> nodes, weak_references;
            Class* weak = builtin_class("WeakReference");
            for (size_t i = 0; i < count; ++i) {
                nodes.push_back(instantiate(builtin_class("stdClass")));
                weak_references.emplace_back(call(Callable{weak->find_method("create"), weak}, nodes[i]).as_object());
            }
            std::multimap<size_t, size_t> edges;
            for (size_t i = 0; i < count + seed; ++i) {
                const auto [from, to] = *edges.emplace(random() % count, random() % count);
                Owned link = nodes[to];
                for (size_t depth = random() % 3; depth > 0; --depth) {
                    ArrayRc wrapper;
                    wrapper.append(random() % 2 ? Owned(Reference::make(link)) : link);
                    link = std::move(wrapper);
                }
                write_property(nodes[from], String::from_int(static_cast<int64_t>(i)), link, nullptr, false);
            }

            std::set<size_t> reachable;
            for (std::vector<size_t> open = {0, 1}; !open.empty();) {
                const size_t node = open.back();
                open.pop_back();
                if (!reachable.insert(node).second) continue;
                for (auto [edge, end] = edges.equal_range(node); edge != end; ++edge) open.push_back(edge->second);
            }
            nodes.resize(2);
            collect_cycles();
            for (size_t i = 0; i < count; ++i) {
                const bool is_alive = call_method(weak_references[i], weak->find_method("get")).is_object();
                EXPECT_EQ(is_alive, reachable.contains(i)) << "seed " << seed << ", node " << i;
            }
        });
    }
}

TEST(Linker, ReusesAClassOnlyWithTheSameParentAndResetsItsStatics) {
    const Unit *first = nullptr, *second = nullptr, *child = nullptr;
    run_request([&] {
        first = &compile_source("class Base { static $count = 1; }", "first", SourceKind::Code);
        second = &compile_source("class Base { static $count = 20; }", "second", SourceKind::Code);
        child = &compile_source("class Child extends Base {}", "child", SourceKind::Code);
    });
    const auto link_with = [child](const Unit* base, int expected_count) {
        Class* linked = nullptr;
        const int status = run_request([&] {
            run_main_unit(*base);
            run_main_unit(*child);
            linked = find_class("Child");
            run("exit(++Child::$count);");
        });
        EXPECT_EQ(status, expected_count);
        return linked;
    };
    const Class* original = link_with(first, 2);
    EXPECT_NE(link_with(second, 21), original);
    EXPECT_EQ(link_with(first, 2), original);
}

} // namespace
} // namespace zou
