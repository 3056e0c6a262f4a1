//! Readies scalar IR for a debugger, whichever front end gave its debug information.
//!
//! The reference executor then compiles it without optimising. The edits are made in the module's
//! text, since LLVM's C API can neither read nor change most debug records.

mod function;
mod item;
mod nodes;
mod slots;
mod sources;

use ursa_ir::Result;
use ursa_ir::debug::SourceFile;
use ursa_llvm::{Module, Target};

use function::Function;
use item::Additions;
use nodes::Nodes;

/// `i32 ()`: whether checked mode has reported a fault on this thread since the last call, and a
/// debugger is there to stop for it.
pub const WANTS_STOP: &str = "ursa.debug.wants_stop";
const STOP: &str = "ursa.debug.stop";
const CHECK_HOOKS: [&str; 3] = ["@ursa.hook.", "@ursa.redirect", "@ursa.watch"];

/// Also gives the sources that have no file, with the paths at which the debugger will look.
pub fn prepare(mut module: Module, target: &Target) -> (Module, Vec<SourceFile>) {
    rewrite(&module.to_string(), target).unwrap_or_else(|_| {
        // Debug information never fails a launch.
        module.strip_debug_info();
        (module, Vec::new())
    })
}

fn rewrite(text: &str, target: &Target) -> Result<(Module, Vec<SourceFile>)> {
    let text: String = text.lines().map(without_address_space).collect();
    let mut nodes = Nodes::new(&text);
    let sources = sources::place(&mut nodes);
    let mut additions = Additions::new(&mut nodes);
    let (mut out, mut lines, mut is_checked) = (String::new(), text.lines(), false);
    while let Some(line) = lines.next() {
        if line.starts_with("define ") {
            let mut function = Function::new(line, lines.by_ref().take_while(|&it| it != "}"));
            if function.has_subprogram() {
                additions.declare(&mut function, &mut nodes);
                slots::keep_variables(&mut function, &nodes);
                is_checked |= stop_at_faults(&mut function);
            }
            out += &function.to_string();
        } else if !Nodes::is_numbered(line) {
            out.extend([line, "\n"]);
        }
    }
    let declarations = format!(
        "{}declare void @{STOP}()\ndeclare i32 @{WANTS_STOP}()\n",
        item::DECLARATIONS
    );
    let mut module = Module::parse(out + &declarations + &nodes.to_string())?;
    module.link_ir(item::definitions())?;
    if is_checked {
        module.link_ir(stop())?;
        module.run_passes(target, "always-inline")?;
    }
    module.verify()?;
    for function in module.functions().filter(|it| !it.is_declaration()) {
        function.set_attribute("frame-pointer", "all");
    }
    Ok((module, sources))
}

/// Clang's expressions name an address space, with an operation that gdb does not know.
fn without_address_space(line: &str) -> String {
    const END: &str = ", DW_OP_swap, DW_OP_xderef";
    let cut = || {
        let (before, after) = line
            .split_once(END)
            .filter(|_| line.contains("!DIExpression("))?;
        let before = &before[..before.rfind("DW_OP_constu")?];
        Some(match after.strip_prefix(", ") {
            Some(after) => format!("{before}{after}\n"),
            None => format!("{}{after}\n", before.trim_end_matches(", ")),
        })
    };
    cut().unwrap_or_else(|| format!("{line}\n"))
}

/// Has a checked kernel trap in its own code, so that the debugger shows the access and not the
/// checker. Says whether the function has any checks.
fn stop_at_faults(function: &mut Function) -> bool {
    let mut has_checks = false;
    for line in &mut function.body {
        if line.text.contains("call ")
            && CHECK_HOOKS.iter().any(|hook| line.text.contains(hook))
            && let Some(location) = line.location()
        {
            line.after += &format!("call void @{STOP}(), !dbg {location}\n");
            has_checks = true;
        }
    }
    if has_checks {
        // A kernel that is not debugged may have left a wish behind.
        function.prologue += &format!("%debug.stale = call i32 @{WANTS_STOP}()\n");
    }
    has_checks
}

fn stop() -> String {
    format!(
        "declare i32 @{WANTS_STOP}()
define void @{STOP}() alwaysinline {{
  %wish = call i32 @{WANTS_STOP}()
  %stops = icmp ne i32 %wish, 0
  br i1 %stops, label %trap, label %done
trap:
  call void @llvm.debugtrap()
  br label %done
done:
  ret void
}}"
    )
}
