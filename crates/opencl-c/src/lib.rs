//! The OpenCL C front end: clang's spir64 bitcode, turned into scalar IR.
//!
//! A build has what the kernels reach [normalised](normalise), and cuts it into [pieces]. Each
//! root then reads only its own.

mod assembly;
mod clang;
mod constructors;
mod debug;
mod kernel;
mod normalise;
pub mod options;
mod overloads;
mod pieces;
mod place;
mod printf;
mod process;
mod types;
mod variables;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

pub use clang::{Clang, Header};
use pieces::Pieces;
pub use process::Output;
use serde::{Deserialize, Serialize};
use ursa_ir::debug::Detail;
use ursa_ir::intrinsics::{Intrinsic, KERNEL};
use ursa_ir::{Export, Function, Import, Linkage, Root};
use variables::{LocalUses, Locals};

use ursa_ir::Interface;
use ursa_ir::{Error, Result};
use ursa_llvm::{Context, Module, Opcode, Target, Value, Visibility};

/// Clang's output, and all else that decides its translation.
pub struct Original {
    pub code: Arc<[u8]>,
    pub position: usize,
    pub target: Target,
    /// How much is kept of its debug information.
    pub detail: Detail,
}

/// What a build learns from an [`Original`], in a form that can be cached.
#[derive(Serialize, Deserialize)]
pub struct Checked {
    interface: Interface,
    roots: Roots,
}

#[derive(Serialize, Deserialize)]
struct Roots {
    kernels: Vec<Start>,
    functions: Vec<Start>,
    /// Only what the kernels reach.
    pieces: Pieces,
}

/// A module that has been checked.
pub struct Bitcode {
    original: Original,
    roots: Roots,
    /// All of it, if a function has been a root.
    whole: OnceLock<Pieces>,
}

/// A root's symbol in the normalised module, and the local variables that it reaches.
#[derive(Serialize, Deserialize)]
struct Start {
    symbol: String,
    locals: Locals,
}

impl Original {
    pub fn check(&self) -> Result<Checked> {
        let mut module = read(&self.code)?;
        constructors::expose(&module, self.position);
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
            variables: variables::describe(&module, self.position)?,
            imports: imports(&module),
        };
        let local_uses = LocalUses::of(&module);
        let start = |symbol, root| Start {
            symbol,
            locals: local_uses.reached_from(root),
        };
        let kernels = (kernels.iter().enumerate()).map(|(n, &k)| start(kernel::entry_name(n), k));
        let functions = functions.iter().map(|&f| start(f.name(), f));
        let (kernels, functions) = (kernels.collect(), functions.collect());
        module.keep_reachable(|f| f.is_spir_kernel() || constructors::is_constructor(f));
        let roots = Roots {
            kernels,
            functions,
            pieces: self.cut(module)?,
        };
        Ok(Checked { interface, roots })
    }

    fn cut(&self, mut module: Module) -> Result<Pieces> {
        if self.detail < Detail::Full && module.has_debug_info() {
            module.run_passes(&self.target, "strip-nonlinetable-debuginfo")?;
        }
        Ok(normalise::normalise(&module, self.position, &self.target))
    }
}

fn read(bitcode: &[u8]) -> Result<Module> {
    let module = Module::parse(bitcode).and_then(|module| module.verify().map(|()| module));
    let module = module.map_err(|cause| match cause {
        Error::OutOfMemory(_) => cause,
        _ => Error::Compile(format!("error: clang's output is not usable: {cause}")),
    })?;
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
    let is_refused = |it: Value| {
        let jumps = it.opcode() == Some(Opcode::LLVMCallBr);
        jumps || it.is_indirect_call() && assembly::called_by(it).is_none()
    };
    if let Some(function) = module
        .functions()
        .filter(|f| f.is_used() || f.visibility() != Visibility::Private)
        .find(|f| f.instructions().any(is_refused))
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
        address_taken: constructors::is_constructor(function),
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
    pub fn new(original: Original, Checked { interface, roots }: Checked) -> (Interface, Self) {
        let whole = OnceLock::new();
        (
            interface,
            Self {
                original,
                roots,
                whole,
            },
        )
    }

    fn start(&self, root: Root) -> &Start {
        match root {
            Root::Kernel(index) => &self.roots.kernels[index],
            Root::Function(index) => &self.roots.functions[index],
        }
    }

    /// Does now, rather than at a launch, the reading that a function's translation needs.
    pub fn prepare(&self, function: usize) -> Result<()> {
        self.pieces_with(&self.roots.functions[function].symbol)
            .map(drop)
    }

    fn pieces_with(&self, symbol: &str) -> Result<&Pieces> {
        if self.roots.pieces.has(symbol) {
            return Ok(&self.roots.pieces);
        }
        if let Some(whole) = self.whole.get() {
            return Ok(whole);
        }
        let whole = self.original.cut(Module::parse(&self.original.code)?)?;
        Ok(self.whole.get_or_init(|| whole))
    }

    /// False only if no kernel leads to `symbol` within the module.
    pub fn kernels_may_use(&self, symbol: &str) -> bool {
        self.roots.pieces.has(symbol)
    }

    pub fn local_bytes(&self, root: Root) -> u64 {
        self.start(root).locals.bytes
    }

    pub fn body_name(&self, function: usize) -> String {
        self.roots.functions[function].symbol.clone()
    }

    pub fn translate(&self, root: Root, local_offset: u64, context: &Context) -> Result<Module> {
        let Start { symbol, locals } = self.start(root);
        let base = Intrinsic::LocalBase.to_string();
        let needed = [symbol, &base].map(String::as_str);
        let needed = &needed[..if locals.offsets.is_empty() { 1 } else { 2 }];
        let text = normalise::respelt(&self.pieces_with(symbol)?.gather(needed)?);
        let text = debug::adapt(text, &locals.offsets, local_offset);
        let (text, base) = locals.with_base(text, local_offset);
        let mut module = Module::parse_in(context, text)?;
        module.verify()?;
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
        let Some(base) = module
            .function(&base)
            .filter(|_| !locals.offsets.is_empty())
        else {
            return Ok(module);
        };
        let place = |variable: Value| Some(locals.offsets.get(&variable.name())? + local_offset);
        let offsets: HashMap<_, _> = (module.variables())
            .filter_map(|v| Some((v, place(v)?)))
            .collect();
        (module.functions()).for_each(|function| function.rebase_variables(&offsets, base));
        module.run_passes(&self.original.target, "globaldce")?;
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
