// The module that `sluice.load` compiles. Python lists the structs of a header, and the compiler says which are ops.
#pragma once

#include <sluice/python/module.hpp>

#include <typeinfo>

namespace sluice::detail::python {

/// Two of an op's three members are enough, so that the compiler names the one that was forgotten.
template <class T>
concept MeantAsOp = requires {
    T::name;
}
&&(
    requires { T::doc; } || requires(T op, Plan plan) { op.plan(plan); });

/// If `T` is an op, appends its spelling, a name that its aliases share, and its declaration to the list `ops`.
template <class T>
bool offer([[maybe_unused]] PyObject* ops, [[maybe_unused]] const char* spelling) {
    if constexpr (MeantAsOp<T>) {
        const Reference entry(Py_BuildValue("syO", spelling, typeid(T).name(), capsule_of<T>().get()), Py_DecRef);
        return entry && PyList_Append(ops, entry.get()) == 0;
    } else {
        return true;
    }
}

/// A module whose attribute `ops` is the list that `offer_all` fills.
inline PyObject* create_loaded_module(const char* name, bool (*offer_all)(PyObject* ops)) {
    Reference module(create_module<>(name), Py_DecRef);
    const Reference ops(module ? PyList_New(0) : nullptr, Py_DecRef);
    const bool made = ops && use_packaged_headers() && offer_all(ops.get()) &&
                      PyModule_AddObjectRef(module.get(), "ops", ops.get()) == 0;
    return made ? module.release() : nullptr;
}

}  // namespace sluice::detail::python
