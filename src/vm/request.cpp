#include "vm/request.h"

#include "runtime/lifecycle.h"
#include "vm/stack.h"
#include "vm/tiering.h"
#include "vm/variable_table.h"

namespace zou {

namespace {

/// It goes on after an exception that the script's handler has dealt with.
void destroy_global_objects() {
    while (global_variable_table().destroy_sole_objects(), request.exception)
        if (!report_uncaught_exception()) return abandon_destructors();
}

void serve(void* body) {
    start_runtime_request();
    try {
        (*static_cast<FunctionRef<void()>*>(body))();
    } catch (Unwind) {
        request.frame = nullptr;
    }
    report_uncaught_exception();
    run_shutdown_functions();
    destroy_global_objects();
    run_remaining_destructors();
    const int status = request.exit_status;
    close_runtime_request();
    compile_postponed_functions();
    end_runtime_request();
    request.exit_status = request.exit_status ? request.exit_status : status;
}

} // namespace

int run_request(FunctionRef<void()> body) {
    Stack(serve, &body).enter();
    return std::exchange(request.exit_status, 0);
}

} // namespace zou
