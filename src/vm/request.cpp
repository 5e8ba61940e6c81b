#include "vm/request.h"

#include "runtime/lifecycle.h"
#include "vm/stack.h"
#include "vm/variable_table.h"

namespace zou {

namespace {

void serve(void* body) {
    start_runtime_request();
    try {
        (*static_cast<FunctionRef<void()>*>(body))();
    } catch (Unwind) {
        request.frame = nullptr;
    }
    report_uncaught_exception();
    run_shutdown_functions();
    global_variable_table().destroy_sole_objects();
    if (!report_uncaught_exception()) abandon_destructors();
    run_remaining_destructors();
    const int status = request.exit_status;
    end_runtime_request();
    request.exit_status = request.exit_status ? request.exit_status : status;
}

} // namespace

int run_request(FunctionRef<void()> body) {
    Stack(serve, &body).enter();
    return std::exchange(request.exit_status, 0);
}

} // namespace zou
