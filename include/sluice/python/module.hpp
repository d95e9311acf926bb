// Gives ops their Python functions, in an extension module of your own. It needs no binding library, and suits any.
#pragma once

#include <Python.h>

#include <sluice/host/include_dir.hpp>
#include <sluice/python/declaration.hpp>

#include <memory>
#include <tuple>

namespace sluice {

namespace detail::python {

using Reference = std::unique_ptr<PyObject, decltype(&Py_DecRef)>;

/// Makes kernels find Sluice's headers in the Python package. Each extension module has its own copy of that setting.
inline bool use_packaged_headers() {
    const Reference paths(PyImport_ImportModule("sluice._paths"), Py_DecRef);
    const Reference folder(paths ? PyObject_CallMethod(paths.get(), "include_dir", nullptr) : nullptr, Py_DecRef);
    const Reference bytes(folder ? PyUnicode_EncodeFSDefault(folder.get()) : nullptr, Py_DecRef);
    if (bytes) {
        packaged_include_dir() = PyBytes_AsString(bytes.get());
    }
    return bytes != nullptr;
}

template <class Op>
Reference capsule_of() {
    static Declaration declaration = declare<Op>();
    return {PyCapsule_New(&declaration, capsule_name, nullptr), Py_DecRef};
}

inline bool add_function(PyObject* module, const Reference& capsule) {
    const Reference package(capsule ? PyImport_ImportModule("sluice._functions") : nullptr, Py_DecRef);
    return package && Reference(PyObject_CallMethod(package.get(), "add", "OO", module, capsule.get()), Py_DecRef);
}

template <class Op>
struct Functions {
    static bool add_to(PyObject* module) { return use_packaged_headers() && add_function(module, capsule_of<Op>()); }
};

template <class... Ops>
struct Functions<std::tuple<Ops...>> {
    static bool add_to([[maybe_unused]] PyObject* module) { return (Functions<Ops>::add_to(module) && ...); }
};

template <class... Ops>
PyObject* create_module(const char* name) {
    static PyModuleDef definition{
        PyModuleDef_HEAD_INIT, name, nullptr, -1, nullptr, nullptr, nullptr, nullptr, nullptr};
    Reference module(PyModule_Create(&definition), Py_DecRef);
    return module && Functions<std::tuple<Ops...>>::add_to(module.get()) ? module.release() : nullptr;
}

}  // namespace detail::python

/// Adds a function for each of `Ops` to a module that exists already, such as nanobind's `m.ptr()`. A `std::tuple`
/// stands for the ops in it. On failure it returns false, with a Python exception set.
template <class... Ops>
[[nodiscard]] bool add_python_functions(PyObject* module) {
    return detail::python::Functions<std::tuple<Ops...>>::add_to(module);
}

}  // namespace sluice

/// Defines the extension module `name`, with a function for each op that follows.
#define SLUICE_PYTHON_MODULE(name, ...) \
    PyMODINIT_FUNC PyInit_##name() { return ::sluice::detail::python::create_module<__VA_ARGS__>(#name); }
