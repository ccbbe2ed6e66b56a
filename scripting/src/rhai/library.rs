//! Rhai's standard library as bots get it: metered, the same on every machine, and with nothing
//! that reaches outside the match.

use std::any::TypeId;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use rhai::packages::{Package, StandardPackage};
use rhai::{
    Array, Blob, Caches, Dynamic, Engine, EvalContext, FLOAT, FnPtr, FuncMetadata,
    FuncRegistration, INT, Map, Module, NativeCallContext, Position, RhaiFunc, Scope,
};

use super::costs::CostModel;
use super::host::{self, RhaiResult};
use super::{faults, meter};

/// The right side of `**`. For plain numbers Rhai would use the system's `pow`, whose last digit
/// differs between machines.
#[derive(Clone)]
pub struct Exponent(pub Dynamic);

pub fn module() -> Module {
    let standard = StandardPackage::new().as_shared_module();
    let mut plain = Engine::new_raw();
    plain.register_global_module(standard.clone());
    let mut module = (*standard).clone();
    for function in plain.collect_fn_metadata(None, |info| Some(info.metadata.clone()), true) {
        let replacement = match faults::missing_facility(&function.name) {
            Some(why) => Some(refusal(why)),
            None => CostModel::of(&function.name, &function.param_types)
                .map(|cost| metered(implementation(&plain, &function), cost)),
        };
        if let Some(replacement) = replacement {
            let registration = FuncRegistration::new(function.name).in_global_namespace();
            registration.set_into_module_raw(&mut module, &function.param_types, replacement);
        }
    }
    define_mathematics(&mut module);
    define_chance(&mut module);
    module
}

fn refusal(why: String) -> RhaiFunc {
    let func = Rc::new(move |_: Option<NativeCallContext>, _: &mut [&mut Dynamic]| {
        Err(host::error(&why, Position::NONE))
    });
    RhaiFunc::Pure {
        func,
        has_context: false,
        is_pure: true,
        const_compat: false,
        is_volatile: true,
    }
}

/// The library's own code for a function. A module does not give it out, but the cache of an
/// engine holds it once it has been called twice, here with empty arguments.
fn implementation(plain: &Engine, function: &FuncMetadata) -> RhaiFunc {
    let (mut global, mut caches) = (plain.new_global_runtime_state(), Caches::new());
    for _ in 0..2 {
        let mut arguments: Vec<Dynamic> = function.param_types.iter().map(empty_value).collect();
        let mut arguments: Vec<&mut Dynamic> = arguments.iter_mut().collect();
        let _ = EvalContext::new(plain, &mut global, &mut caches, &mut Scope::new(), None)
            .call_native_fn_raw(&function.name, true, &mut arguments);
    }
    let cached = caches.fn_resolution_cache_mut().dict.drain().find_map(|(_, entry)| entry);
    cached.unwrap_or_else(|| panic!("Rhai did not cache `{}`", function.name)).func
}

fn empty_value(ty: &TypeId) -> Dynamic {
    let known: [Dynamic; 12] = [
        Dynamic::UNIT,
        false.into(),
        (0 as INT).into(),
        (0.0 as FLOAT).into(),
        ' '.into(),
        "".into(),
        Dynamic::from_array(Array::new()),
        Dynamic::from_blob(Blob::new()),
        Dynamic::from_map(Map::new()),
        FnPtr::new("f").map_or(Dynamic::UNIT, Dynamic::from),
        Dynamic::from(0..1 as INT),
        Dynamic::from(0..=0 as INT),
    ];
    // A parameter of any type takes one that no other function of that name asks for.
    let other = || Dynamic::from(Exponent(Dynamic::UNIT));
    known.into_iter().find(|value| value.type_id() == *ty).unwrap_or_else(other)
}

fn metered(original: RhaiFunc, cost: CostModel) -> RhaiFunc {
    let (is_method, has_context) = (original.is_method(), original.has_context());
    let (is_pure, is_volatile) = (original.is_pure(), original.is_volatile());
    let const_compat = matches!(original, RhaiFunc::Method { const_compat: true, .. });
    let func = Rc::new(move |context: Option<NativeCallContext>, inputs: &mut [&mut Dynamic]| {
        cost.pay_before(inputs)?;
        let result = match &original {
            RhaiFunc::Plugin { func } => func.call(context, inputs),
            RhaiFunc::StaticPlugin { func } => func.call(context, inputs),
            RhaiFunc::Pure { func, .. } | RhaiFunc::Method { func, .. } => func(context, inputs),
            _ => unreachable!("the library has only native functions"),
        }?;
        CostModel::pay_after(&result).map(|()| result)
    });
    match is_method {
        true => RhaiFunc::Method { func, has_context, is_pure, const_compat, is_volatile },
        false => RhaiFunc::Pure { func, has_context, is_pure, const_compat, is_volatile },
    }
}

fn define_mathematics(module: &mut Module) {
    let functions = [
        ("sin", libm::sin as fn(FLOAT) -> FLOAT),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("sinh", libm::sinh),
        ("cosh", libm::cosh),
        ("tanh", libm::tanh),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("atan", libm::atan),
        ("asinh", libm::asinh),
        ("acosh", libm::acosh),
        ("atanh", libm::atanh),
        ("exp", libm::exp),
        ("ln", libm::log),
        ("log", libm::log10),
        ("sqrt", libm::sqrt),
    ];
    for (name, function) in functions {
        module.set_native_fn(name, move |x: FLOAT| Ok(function(x)));
        module.set_native_fn(name, move |x: INT| Ok(function(x as FLOAT)));
    }
    module.set_native_fn("atan", |y: FLOAT, x: FLOAT| Ok(libm::atan2(y, x)));
    module.set_native_fn("hypot", |x: FLOAT, y: FLOAT| Ok(libm::hypot(x, y)));
    module.set_native_fn("log", |x: FLOAT, base: FLOAT| Ok(libm::log(x) / libm::log(base)));
    module.set_native_fn("**", power);
}

fn power(base: Dynamic, Exponent(exponent): Exponent) -> RhaiResult {
    let fail = |why: &str| host::error(why, Position::NONE);
    let number = |value: &Dynamic| {
        let float = value.as_float().or_else(|_| value.as_int().map(|n| n as FLOAT));
        float.map_err(|_| fail("`**` takes two numbers"))
    };
    let (Ok(base), Ok(exponent)) = (base.as_int(), exponent.as_int()) else {
        return Ok(libm::pow(number(&base)?, number(&exponent)?).into());
    };
    let power = u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent));
    power
        .map(Dynamic::from)
        .ok_or_else(|| fail(&format!("{base} ** {exponent} is no 64-bit integer")))
}

/// The functions of the `rhai-rand` package, on the seat's own stream.
fn define_chance(module: &mut Module) {
    fn below(count: usize) -> usize {
        host::with(|host| host.turn.stream().below(count as u64)) as usize
    }
    fn word() -> u64 {
        host::with(|host| host.turn.stream().word())
    }
    fn fraction() -> FLOAT {
        (word() >> 11) as FLOAT / (1_u64 << 53) as FLOAT
    }
    fn between(low: INT, high: INT) -> RhaiResult<INT> {
        match high.abs_diff(low).checked_add(1) {
            _ if low > high => Err(host::error("`rand` was given an empty range", Position::NONE)),
            Some(count) => Ok(low.wrapping_add(below(count as usize) as INT)),
            None => Ok(word() as INT),
        }
    }
    module.set_native_fn("rand", || Ok(word() as INT));
    module.set_native_fn("rand", between);
    module
        .set_native_fn("rand", |range: RangeInclusive<INT>| between(*range.start(), *range.end()));
    module.set_native_fn("rand", |range: Range<INT>| match range.is_empty() {
        true => between(1, 0),
        false => between(range.start, range.end - 1),
    });
    module.set_native_fn("rand_float", || Ok(fraction()));
    module
        .set_native_fn("rand_float", |low: FLOAT, high: FLOAT| Ok(low + (high - low) * fraction()));
    module.set_native_fn("rand_bool", || Ok(below(2) == 1));
    module.set_native_fn("rand_bool", |probability: FLOAT| Ok(fraction() < probability));
    module.set_native_fn("sample", |items: &mut Array| {
        Ok(items.get(below(items.len())).cloned().unwrap_or_default())
    });
    let shuffle = |items: &mut Array| -> RhaiResult<()> {
        meter::pay(items.len() as u64).map_err(|limit| host::limit_error(limit, Position::NONE))?;
        (1..items.len()).rev().for_each(|last| items.swap(last, below(last + 1)));
        Ok(())
    };
    FuncRegistration::new("shuffle").with_purity(false).set_into_module(module, shuffle);
}
