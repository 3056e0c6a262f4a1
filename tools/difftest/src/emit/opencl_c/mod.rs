//! Writes a generated kernel as OpenCL C 3.0, with Clang's statement expressions and built-ins.
//!
//! Integers are held unsigned, a vector of booleans as a mask of `int`, and pointers as `uchar *`.
//! Every expression is written so that it can be the operand of a cast.

mod expr;
mod flow;
mod memory;
mod sync;

use super::ENTRY;
use super::lower::lower;
use crate::kernel::{Function, Kernel, Region, Scalar, Space, Type};
use std::collections::{BTreeSet, HashMap};

const PREAMBLE: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
const EXACT: &str = "#pragma OPENCL FP_CONTRACT OFF\n";

struct Emitter<'a> {
    kernel: &'a Kernel,
    typedefs: BTreeSet<String>,
    /// The type and name of what the kernel passes on to every helper.
    shared: Vec<(String, String)>,
    labels: usize,
    frame: Frame,
}

/// The function being written.
#[derive(Default)]
struct Frame {
    leave: &'static str,
    /// The number in the labels of each enclosing loop.
    loops: Vec<usize>,
    /// The same for each enclosing graph, with the number of its blocks.
    graphs: Vec<(usize, usize)>,
    /// The region that a pointer variable points into, if it is known.
    regions: HashMap<usize, Option<usize>>,
}

pub fn opencl_c(kernel: &Kernel) -> String {
    let kernel = &lower(kernel);
    let args = kernel.args.iter().enumerate();
    let mut shared: Vec<_> = args
        .map(|(index, &scalar)| (name(scalar), format!("arg{index}")))
        .collect();
    let (mut constants, mut arrays, mut locals) = (String::new(), String::new(), Vec::new());
    for (index, region) in kernel.regions.iter().enumerate() {
        let pointer = format!("{} {} *", qualifier(region.space), name(region.element));
        let parameter = (pointer, format!("mem{index}"));
        match region.space {
            _ if region.passed_in => shared.push(parameter),
            Space::Constant => constants += &array(index, region),
            Space::Private => arrays += &array(index, region),
            _ => {
                arrays += &array(index, region);
                locals.push(parameter);
            }
        }
    }
    if sync::needs_exchange(kernel) {
        arrays += "local ulong exchange[1024];\n";
        locals.push(("local ulong *".into(), "exchange".into()));
    }
    let attribute = (kernel.required_sub_group_size)
        .map(|size| format!("__attribute__((intel_reqd_sub_group_size({size})))\n"));
    let entry = format!(
        "{}kernel void {ENTRY}({})",
        attribute.unwrap_or_default(),
        parameters(&shared)
    );
    shared.extend(locals);

    let mut emitter = Emitter {
        kernel,
        typedefs: BTreeSet::new(),
        shared,
        labels: 0,
        frame: Frame::default(),
    };
    let mut functions = String::new();
    // A function calls only itself and later ones.
    for (index, function) in kernel.functions.iter().enumerate().skip(1).rev() {
        let head = emitter.helper_head(index, function);
        functions += &emitter.function(&head, "", function, "return v0;");
    }
    functions += &emitter.function(&entry, &arrays, &kernel.functions[0], "return;");
    let typedefs: String = emitter.typedefs.into_iter().collect();
    let exact = if kernel.fast_math.is_none() {
        EXACT
    } else {
        ""
    };
    [PREAMBLE, exact, &typedefs, &constants, &functions].concat()
}

impl Emitter<'_> {
    fn helper_head(&self, index: usize, function: &Function) -> String {
        let own = function.vars[..function.parameters].iter().enumerate();
        let own = own.map(|(var, &ty)| (name(ty), format!("v{var}")));
        let all: Vec<_> = self.shared.iter().cloned().chain(own).collect();
        let attribute = match function.never_inline {
            true => "__attribute__((noinline)) ",
            false => "",
        };
        let result = name(function.vars[0]);
        format!("{attribute}{result} function{index}({})", parameters(&all))
    }

    fn function(
        &mut self,
        head: &str,
        arrays: &str,
        function: &Function,
        leave: &'static str,
    ) -> String {
        self.frame = Frame {
            leave,
            ..Frame::default()
        };
        let vars = function.vars.iter().enumerate().skip(function.parameters);
        let vars: String = vars
            .map(|(var, &ty)| format!("{} v{var};\n", name(ty)))
            .collect();
        let body = format!("{arrays}{vars}{}{leave}", self.block(&function.body));
        format!("\n{head} {}\n", braces(&body))
    }
}

fn parameters(all: &[(String, String)]) -> String {
    list(all.iter().map(|(ty, name)| format!("{ty} {name}")))
}

fn array(index: usize, region: &Region) -> String {
    let (element, align) = (region.element, region.align);
    let len = region.bytes.div_ceil(element.bytes());
    let values = (0..len.into()).map(|at| expr::constant(element, region.initial_element(at)));
    let initialiser = match region.space {
        Space::Constant => format!(" = {{{}}}", list(values)),
        _ => String::new(),
    };
    let (space, element) = (qualifier(region.space), name(element));
    format!("{space} {element} mem{index}[{len}] __attribute__((aligned({align}))){initialiser};\n")
}

fn qualifier(space: Space) -> &'static str {
    match space {
        Space::Global => "global",
        Space::Local => "local",
        Space::Private => "private",
        Space::Constant => "constant",
        Space::Generic => "generic",
    }
}

fn name(ty: impl Into<Type>) -> String {
    let Type { scalar, len } = ty.into();
    let component = match scalar {
        Scalar::Pointer(space) => return format!("{} uchar *", qualifier(space)),
        Scalar::Bool if len == 1 => "bool",
        Scalar::Bool => "int",
        Scalar::I8 => "uchar",
        Scalar::I16 => "ushort",
        Scalar::I32 => "uint",
        Scalar::I64 => "ulong",
        Scalar::F16 => "half",
        Scalar::F32 => "float",
        Scalar::F64 => "double",
    };
    match len {
        1 => component.into(),
        _ => format!("{component}{len}"),
    }
}

fn signed_name(ty: impl Into<Type>) -> String {
    name(ty).trim_start_matches('u').into()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn braces(lines: &str) -> String {
    let lines: String = lines.lines().map(|line| format!("  {line}\n")).collect();
    format!("{{\n{lines}}}")
}
