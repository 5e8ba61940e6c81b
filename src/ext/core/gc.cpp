// Controlling the cycle collector.
#include "runtime/builtin.h"
#include "runtime/collector.h"
#include "runtime/object_store.h"
#include "runtime/settings.h"

namespace zou {

namespace {

bool gc_enabled() { return setting_flag("zend.enable_gc"); }
void gc_enable() { change_setting("zend.enable_gc", "1"); }
void gc_disable() { change_setting("zend.enable_gc", "0"); }

/// Free blocks stay in their lists until the request ends, so no bytes are given back.
int64_t gc_mem_caches() { return 0; }

/// There is no buffer of roots: the threshold is a number of live objects.
ArrayRc gc_status() {
    const CollectorStatus& status = collector_status;
    ArrayRc fields;
    fields.set("running"_s, status.is_running);
    fields.set("protected"_s, false);
    fields.set("full"_s, false);
    fields.set("runs"_s, status.runs);
    fields.set("collected"_s, status.collected);
    fields.set("threshold"_s, object_store.collection_threshold);
    fields.set("buffer_size"_s, 0);
    fields.set("roots"_s, 0);
    fields.set("application_time"_s, monotonic_seconds() - status.started_at);
    fields.set("collector_time"_s, status.collector_time);
    fields.set("destructor_time"_s, status.destructor_time);
    fields.set("free_time"_s, status.free_time);
    return fields;
}

constexpr BuiltinFunction functions[] = {
    function<gc_mem_caches>("gc_mem_caches(): int"), function<collect_cycles>("gc_collect_cycles(): int"),
    function<gc_enabled>("gc_enabled(): bool"),      function<gc_enable>("gc_enable(): void"),
    function<gc_disable>("gc_disable(): void"),      function<gc_status>("gc_status(): array"),
};

ZOU_BUILTINS("Core", .functions = functions);

} // namespace

} // namespace zou
