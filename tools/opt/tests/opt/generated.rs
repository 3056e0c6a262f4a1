//! Kernels that are too long, or too many, to keep as files.

const STORE: &str = "store i32 1, ptr %own\n";

fn opt(command: &str, text: &str) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let output = crate::opt(&shlex::split(command).unwrap(), file.path());
    assert!(!output.contains("[exit status"), "{command}: {output}");
    output
}

fn kernel(body: &str) -> String {
    format!(
        "declare void @ursa.barrier()\n\
         define void @long(ptr %a, i64 %n, i64 %id) {{\n\
         %own = getelementptr i32, ptr %a, i64 %id\n{body}ret void\n}}"
    )
}

#[test]
fn a_long_run_of_barriers_is_split_among_functions() {
    for (barriers, functions) in [(23, 1), (30, 3)] {
        let body = format!("{STORE}call void @ursa.barrier()\n").repeat(barriers);
        let code = opt("--width 8 emit", &kernel(&body));
        assert_eq!(code.matches("define ").count(), functions);
    }
}

#[test]
fn the_loops_around_many_blocks_get_a_second_entry() {
    let branch = |k| {
        format!(
            "%test{k} = icmp eq i64 %n, 1
            br i1 %test{k}, label %then{k}, label %after{k}
            then{k}: {STORE} br label %after{k}
            after{k}: "
        )
    };
    let never_taken = format!("%frame, i64 {}\n", 8 * ursa_ir::Field::WorkDim.index());
    for (branches, entries) in [(8, 0), (68, 2)] {
        let body: String = (0..branches).map(branch).collect();
        let code = opt("--width 8 emit", &kernel(&body));
        assert_eq!(code.matches(&never_taken).count(), entries);
    }
}

#[test]
fn a_private_element_differs_by_lane_however_long_the_guard_of_its_index() {
    for length in 18..26 {
        let step = |k| format!("%c{} = xor i64 %c{k}, %n\n", k + 1);
        let body = format!(
            "%p = alloca [64 x i32]
            %c0 = udiv i64 %id, %n
            {}%q = getelementptr i32, ptr %p, i64 %c{length}
            store i32 1, ptr %q\n",
            (0..length).map(step).collect::<String>()
        );
        let pointers = opt("prepare lower shapes --only ': ptr'", &kernel(&body));
        let (_, shape) = pointers.trim_end().rsplit_once("; ").unwrap();
        let differs = ["varying", "stride 4", "stride 4, guarded"].contains(&shape);
        assert!(differs, "{length}: {pointers}");
    }
}

/// The vector code of a kernel that moves values of type `ty` in every way.
fn any_type(ty: &str, options: &str) -> String {
    let arithmetic = match ty {
        "ptr" => "getelementptr i8, ptr %gathered, i64 %id".into(),
        "half" | "float" | "double" => format!("fdiv {ty} %gathered, %own"),
        _ => format!("sdiv {ty} %gathered, %own"),
    };
    let text = include_str!("any_type.ll").replace("ARITHMETIC", &arithmetic);
    let command = format!("--loops row {options} emit");
    opt(&command, &text.replace("TYPE", ty))
}

/// The driver has LLVM verify what it emits.
#[test]
fn llvm_accepts_the_code_for_odd_types_at_any_width() {
    for ty in ["i1", "i8", "i24", "i33", "i128", "half", "double", "ptr"] {
        for options in [
            "--cpu x86-64-v2 --width 1",
            "--cpu x86-64-v2 --width 2 --tier tuned",
            "--cpu x86-64-v3 --width 64 --tier quick",
            "--cpu x86-64-v4 --width 2 --tier quick",
            "--cpu x86-64-v4 --width 16 --tier tuned",
        ] {
            assert!(any_type(ty, options).contains("@ursa.run("));
        }
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_code_for_avx_512_uses_mask_registers() {
    use ursa_llvm::{Effort, Module, Target};
    let cpu = "nounwind \"target-cpu\"=\"x86-64-v4\" \"target-features\"=\"\"";
    let code = any_type("float", "--cpu x86-64-v4 --width 16").replace("nounwind", cpu);
    let (_name, code) = code.split_once('\n').unwrap();
    let text = format!("declare float @outlined(float, <2 x i1>)\n{code}");
    let (mut module, target) = (Module::parse(text).unwrap(), Target::host());
    let passes = "function(sroa,instsimplify,simplifycfg)";
    module.run_passes(&target, passes).unwrap();
    let assembly = module.emit_assembly(&target, Effort::Less).unwrap();
    for part in ["zmm", "{%k", "vgather", "vscatter"] {
        assert!(assembly.contains(part), "no {part} in\n{assembly}");
    }
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let text = "define void @k(ptr %a) {\nentry:\n  store i32 1, ptr %a\n  ret void\n}\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(opt("", &windows), opt("", text));
}
