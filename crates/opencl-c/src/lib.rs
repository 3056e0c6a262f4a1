//! The OpenCL C front end: clang's spir64 bitcode, turned into scalar IR.
//!
//! A build only reads the bitcode's interface. The first kernel that is not in the cache has the
//! whole module [normalised](normalise), and each root then takes its part of that.

mod clang;
mod kernel;
mod normalise;
pub mod options;
mod overloads;
mod printf;
mod process;
mod types;
mod variables;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

pub use clang::{Clang, Header};
pub use process::Output;
use ursa_ir::intrinsics::{Intrinsic, KERNEL};
use ursa_ir::{Export, Function, Import, Linkage, Root};
use variables::Locals;

use ursa_ir::Interface;
use ursa_ir::{Error, Result};
use ursa_llvm::{Context, Module, Target, Value, Visibility};

/// A module that has been checked.
pub struct Bitcode {
    original: Arc<[u8]>,
    position: usize,
    target: Target,
    /// A binary that was built for checked mode has lines, which only that mode can use.
    keeps_lines: bool,
    kernels: Vec<Start>,
    functions: Vec<Start>,
    normalised: OnceLock<Vec<u8>>,
}

/// A root's symbol in the normalised module, and the local variables that it reaches.
struct Start {
    symbol: String,
    locals: Locals,
}

pub fn check(
    code: &Arc<[u8]>,
    position: usize,
    target: &Target,
    keeps_lines: bool,
) -> Result<(Interface, Bitcode)> {
    let module = read(code)?;
    let defined = module
        .functions()
        .filter(|function| !function.is_declaration());
    let (kernels, mut functions): (Vec<_>, Vec<_>) = defined.partition(|f| f.is_spir_kernel());
    functions.retain(|function| function.visibility() != Visibility::Private);
    let interface = Interface {
        kernels: kernels
            .iter()
            .map(|&kernel| kernel::describe(&module, kernel))
            .collect(),
        weak_kernels: kernels
            .iter()
            .filter(|k| k.is_weak())
            .map(|k| k.name())
            .collect(),
        functions: functions.iter().copied().map(describe_function).collect(),
        variables: variables::describe(&module, position)?
            .into_iter()
            .map(|(_, v)| v)
            .collect(),
        imports: imports(&module),
    };
    let start = |symbol, root| Start {
        symbol,
        locals: Locals::reached_from(&module, root),
    };
    let translator = Bitcode {
        original: code.clone(),
        position,
        target: target.clone(),
        keeps_lines,
        kernels: (kernels.iter().enumerate())
            .map(|(n, &k)| start(kernel::entry_name(n), k))
            .collect(),
        functions: functions
            .iter()
            .map(|&function| start(function.name(), function))
            .collect(),
        normalised: OnceLock::new(),
    };
    Ok((interface, translator))
}

fn read(bitcode: &[u8]) -> Result<Module> {
    let module = Module::parse(bitcode).and_then(|module| module.verify().map(|()| module));
    let module = module
        .map_err(|cause| Error::Compile(format!("error: clang's output is not usable: {cause}")))?;
    let reserved = module
        .functions()
        .chain(module.variables())
        .map(Value::name)
        .find(|name| name.starts_with("ursa."));
    if let Some(name) = reserved {
        return Err(Error::Compile(format!(
            "error: the name `{name}` is reserved"
        )));
    }
    if let Some(function) = module
        .functions()
        .filter(|f| f.is_used() || f.visibility() != Visibility::Private)
        .find(|f| f.instructions().any(Value::is_indirect_call))
    {
        let name = function.name().replace(kernel::BODY_PREFIX, "");
        return Err(Error::Compile(format!(
            "error: `{name}` has inline assembly or a call through a pointer"
        )));
    }
    Ok(module)
}

fn describe_function(function: Value) -> Function {
    Function {
        symbol: function.name(),
        export: export(function),
        debug_name: None,
        address_taken: false,
        signature: function.content_kind().to_string(),
    }
}

fn export(global: Value) -> Option<Export> {
    let linkage = match global.visibility() {
        Visibility::Private => return None,
        _ if global.is_weak() => Linkage::Weak,
        // A header's `inline` function is defined by every unit that includes it.
        Visibility::Shared => Linkage::Inline,
        _ if global.is_inline_function() => Linkage::Inline,
        Visibility::Exported => Linkage::Strong,
    };
    let name = global.name();
    Some(Export { name, linkage })
}

fn imports(module: &Module) -> Vec<Import> {
    let imported = |global: &Value| global.is_declaration() && global.is_used();
    let functions = module
        .functions()
        .filter(imported)
        .map(|function| (function.name(), function));
    let functions = (functions
        .filter(|(name, _)| !name.starts_with("llvm.") && name != printf::NAME))
    .map(|(name, function)| Import::Function {
        name,
        signature: function.content_kind().to_string(),
    });
    let variables = module
        .variables()
        .filter(imported)
        .map(|variable| Import::Variable {
            name: variable.name(),
            size: module.layout().size(variable.content_kind()),
        });
    functions.chain(variables).collect()
}

impl Bitcode {
    fn start(&self, root: Root) -> &Start {
        match root {
            Root::Kernel(index) => &self.kernels[index],
            Root::Function(index) => &self.functions[index],
        }
    }

    fn normalised(&self, context: &Context) -> Result<Module> {
        if let Some(bitcode) = self.normalised.get() {
            return Module::parse_in(context, bitcode);
        }
        let mut original = Module::parse(&self.original)?;
        if !self.keeps_lines {
            original.strip_debug_info();
        }
        let text = normalise::normalise(&original, self.position, &self.target)?;
        let module = Module::parse_in(context, text)?;
        module.verify()?;
        self.normalised.get_or_init(|| module.to_bitcode());
        Ok(module)
    }

    pub fn local_bytes(&self, root: Root) -> u64 {
        self.start(root).locals.bytes
    }

    pub fn body_name(&self, function: usize) -> String {
        self.functions[function].symbol.clone()
    }

    pub fn translate(&self, root: Root, local_offset: u64, context: &Context) -> Result<Module> {
        let Start { symbol, locals } = self.start(root);
        let mut module = self.normalised(context)?;
        for global in module.functions().chain(module.variables()) {
            if global.name() == *symbol {
                global.make_external();
            } else if !global.is_declaration() && !global.is_imported_variable() {
                global.make_internal();
            }
        }
        if let (Root::Kernel(_), Some(entry)) = (root, module.function(symbol)) {
            entry.set_name(KERNEL);
        }
        if let Some(base) = module
            .function(&Intrinsic::LocalBase.to_string())
            .filter(|_| !locals.offsets.is_empty())
        {
            let place = |variable: Value<'_>| {
                locals
                    .offsets
                    .get(&variable.name())
                    .map(|at| at + local_offset)
            };
            let offsets: HashMap<_, _> = module
                .variables()
                .filter_map(|v| Some((v, place(v)?)))
                .collect();
            module
                .functions()
                .for_each(|function| function.rebase_variables(&offsets, base));
        }
        module.run_passes(&self.target, "globaldce")?;
        let left = module
            .variables()
            .map(Value::name)
            .find(|name| locals.offsets.contains_key(name));
        match left {
            Some(name) => Err(Error::Backend(format!(
                "a constant depends on the address of local `{name}`"
            ))),
            None => Ok(module),
        }
    }
}
