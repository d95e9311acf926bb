// Finds the members of an op's kernels that have the right name and the wrong form, and so would be passed over.
#pragma once

#include <sluice/kernel/buffers/declare.hpp>

#include <type_traits>

namespace sluice::detail {

struct KnownNames {
    int reader, compute, writer, compute_config;
};

/// A name is ambiguous in this class just if `Kernels` has it too, whatever kind of member it is.
template <class Kernels>
struct BothNames : KnownNames, std::conditional_t<std::is_final_v<Kernels>, std::true_type, Kernels> {};

// NOLINTBEGIN(bugprone-macro-parentheses): it takes a member's name
#define SLUICE_DETAIL_NAMES(member)              \
    template <class Kernels, class = void>       \
    inline constexpr bool names_##member = true; \
    template <class Kernels>                     \
    inline constexpr bool names_##member<Kernels, std::void_t<decltype(&BothNames<Kernels>::member)>> = false
// NOLINTEND(bugprone-macro-parentheses)
SLUICE_DETAIL_NAMES(reader);
SLUICE_DETAIL_NAMES(compute);
SLUICE_DETAIL_NAMES(writer);
SLUICE_DETAIL_NAMES(compute_config);
#undef SLUICE_DETAIL_NAMES

/// Calls the kernel for one processor on an object, as one that lacks `static` needs.
template <Processor On>
struct AsMember;

// NOLINTBEGIN(bugprone-macro-parentheses): it takes a member's name
#define SLUICE_DETAIL_AS_MEMBER(kernel)                                                     \
    template <>                                                                             \
    struct AsMember<Processor::kernel> {                                                    \
        template <class Kernels, const typename Kernels::Params& Params, class... Operands> \
        static constexpr auto call(const Operands&... operands)                             \
            -> decltype(Kernels{}.template kernel<Params>(operands...)) {                   \
            return Kernels{}.template kernel<Params>(operands...);                          \
        }                                                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)
SLUICE_DETAIL_AS_MEMBER(reader);
SLUICE_DETAIL_AS_MEMBER(compute);
SLUICE_DETAIL_AS_MEMBER(writer);
#undef SLUICE_DETAIL_AS_MEMBER

template <class Kernels, Processor On, class = void>
inline constexpr bool lacks_static = false;
template <class Kernels, Processor On>
inline constexpr bool
    lacks_static<Kernels, On, decltype(AsMember<On>::template call<Kernels, blank_params<Kernels>>(0, 0))> =
        !has_kernel<Kernels, On>;

template <class Kernels, Processor On>
inline constexpr bool misdeclares_kernel =
    !has_kernel<Kernels, On> &&
    (lacks_static<Kernels, On> ||
     (On == Processor::reader ? names_reader<Kernels>
                              : (On == Processor::compute ? names_compute<Kernels> : names_writer<Kernels>)));

template <class Kernels>
inline constexpr bool misdeclares_a_kernel =
    misdeclares_kernel<Kernels, Processor::reader> || misdeclares_kernel<Kernels, Processor::compute> ||
    misdeclares_kernel<Kernels, Processor::writer>;

template <class Kernels>
inline constexpr bool misdeclares_config = names_compute_config<Kernels> && !has_compute_config<Kernels>;

}  // namespace sluice::detail
