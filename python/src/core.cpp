// sluice._core: all that the package does in C++, apart from the ops themselves.
#include <cstring>
#include <exception>

#include "bind_op.hpp"
#include "bind_tensor.hpp"

#include <nanobind/stl/string.h>
#include <sluice/python/module.hpp>

namespace sluice::detail::python {
namespace {

/// A compiler's output may hold any bytes.
nb::object message_of(const Error& error) {
    return nb::steal(PyUnicode_DecodeUTF8(error.what(), static_cast<Py_ssize_t>(std::strlen(error.what())), "replace"));
}

void raise(const char* name, const Error& error, const char* rule = nullptr) {
    const nb::object type = nb::module_::import_("sluice._errors").attr(name);
    const nb::object raised = type(message_of(error));
    if (rule != nullptr) {
        raised.attr("rule") = rule;
    }
    PyErr_SetObject(type.ptr(), raised.ptr());
}

void translate(const std::exception_ptr& thrown, void*) {
    try {
        std::rethrow_exception(thrown);
    } catch (const InvalidArgument& error) {
        PyErr_SetObject(PyExc_ValueError, message_of(error).ptr());
    } catch (const CompileError& error) {
        raise("CompileError", error);
    } catch (const DeviceError& error) {
        raise("DeviceError", error);
    } catch (const KernelFault& error) {
        raise("KernelFault", error, std::string(name_of(error.rule())).c_str());
    } catch (const Error& error) {
        raise("Error", error);
    }
}

}  // namespace
}  // namespace sluice::detail::python

NB_MODULE(_core, module) {
    namespace python = sluice::detail::python;
    nanobind::set_leak_warnings(false);  // a tensor that a user's global still holds at exit is no fault
    nanobind::register_exception_translator(python::translate);
    if (!python::use_packaged_headers()) {
        throw nanobind::python_error();
    }
    module.attr("version") = SLUICE_PYTHON_VERSION;
    module.def("with_refusal_first", sluice::detail::with_refusal_first);
    python::watch_threads();
    python::bind_tensor(module);
    python::bind_op(module);
}
