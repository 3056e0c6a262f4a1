//! Programs on several devices.

use std::slice::from_ref;
use std::sync::Arc;

use ursa_runtime::{BuildStatus, CompilerError, Context, Device, Error, Kernel};
use ursa_runtime::{Partition, Program, Queue, Result, Settings};

use crate::rig::{IN_ORDER, Rig, Start, in_own_process, items, launch_command};

const COUNTER: &[u8] = b"
global uint count = START;
global uint *global place = &count;
uint next(void) { return ++*place; }
kernel void bump(global uint *out) { *out = next(); }";

fn options(start: u32) -> String {
    format!("-cl-std=CL3.0 -DSTART={start}")
}

fn halves(rig: &Rig) -> Vec<Arc<Device>> {
    rig.device.partition(Partition::Equally(1)).unwrap()
}

fn bump(rig: &Rig, kernel: &Kernel, device: &Arc<Device>) -> Result<u32> {
    let out = rig.words(&[0]);
    kernel.set_argument(0, out.argument())?;
    let queue = Queue::new(&rig.context, device, IN_ORDER)?;
    queue.start(kernel, &items(1), &[])?.wait()?;
    Ok(out.get(0))
}

#[test]
fn each_sub_device_has_its_own_variables_until_a_rebuild() {
    let rig = Rig::new(2);
    let parts = halves(&rig);
    let program = Program::from_source(&rig.context, COUNTER).unwrap();
    for start in [100, 200] {
        program.build(&options(start)).unwrap();
        let kernel = Kernel::new(&program, "bump").unwrap();
        let order = [&parts[0], &parts[0], &rig.device, &parts[1], &parts[0]];
        let counts = order.map(|device| bump(&rig, &kernel, device).unwrap() - start);
        assert_eq!(counts, [1, 2, 1, 1, 3]);
        rig.run(launch_command(&kernel, &items(1), &parts[1]));
        let next = program.function_pointer(&parts[1], "next").unwrap();
        // SAFETY: that is the function's type, and the program is alive.
        let next = unsafe { std::mem::transmute::<*const u8, extern "C" fn() -> u32>(next) };
        assert_eq!(next(), start + 3);
        let count = program.global(&parts[1], "count").unwrap().span(0, 4);
        assert_eq!(rig.read(count.unwrap()), (start + 3).to_ne_bytes());
        // More than a kernel remembers.
        for _ in 0..12 {
            let part = &halves(&rig)[0];
            let counts = [0; 2].map(|_| bump(&rig, &kernel, part).unwrap() - start);
            assert_eq!(counts, [1, 2]);
        }
    }
}

#[test]
fn devices_share_the_work_of_compiling() {
    let output = in_own_process(&[("URSA_CACHE_DIR", ""), ("URSA_LOG", "info")], || {
        let settings = Settings::from_env().unwrap();
        let rig = Rig::on(Device::with_settings(settings, Some(2)));
        let parts = halves(&rig);
        let program = Program::from_source(&Context::new(&parts).unwrap(), COUNTER).unwrap();
        program.build(&options(0)).unwrap();
        let kernel = Kernel::new(&program, "bump").unwrap();
        for part in &parts {
            eprintln!("next device");
            assert_eq!(bump(&rig, &kernel, part), Ok(1));
        }
    });
    let log = String::from_utf8(output.stderr).unwrap();
    let logs = log.split("next device");
    let compiles: Vec<_> = logs.map(|it| it.contains("compiled bump")).collect();
    assert_eq!(compiles, [false, true, false], "{log}");
}

#[test]
fn a_step_is_for_the_devices_that_it_names() {
    let rig = Rig::new(2);
    let parts = halves(&rig);
    let context = Context::new(&parts).unwrap();
    let object = Program::from_source(&context, COUNTER).unwrap();
    for (part, start) in parts.iter().zip([10, 20]) {
        assert_eq!(object.state_on(part).status(), BuildStatus::None);
        (object.compile_for(from_ref(part), &options(start), &[])).unwrap();
    }
    let is_first = |device: &Arc<Device>| Arc::ptr_eq(device, &parts[0]);
    let (program, linked) = Program::link(&context, &parts, is_first, &[&object], "");
    linked.unwrap();
    let kernel = Kernel::new(&program, "bump").unwrap();
    assert_eq!(bump(&rig, &kernel, &parts[0]), Ok(11));
    let unbuilt = Err(CompilerError::NotExecutable.into());
    assert_eq!(bump(&rig, &kernel, &parts[1]), unbuilt);
    assert_eq!(program.build(""), Err(Error::ProgramHasKernels));
    program.build_for(&parts[1..], "").unwrap();
    assert_eq!(bump(&rig, &kernel, &parts[1]), Ok(21));
    assert_eq!(bump(&rig, &kernel, &parts[0]), Ok(12));
}
