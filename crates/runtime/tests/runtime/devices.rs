use std::sync::{Arc, mpsc};

use ursa_os::machine::Domain;
use ursa_runtime::{Command, Context, Device, Error, Partition, Queue, Settings};

use crate::rig::{IN_ORDER, Rig, in_own_process};

fn device(threads: usize) -> Arc<Device> {
    Device::with_settings(Settings::default(), Some(threads))
}

fn units(devices: &[Arc<Device>]) -> Vec<u32> {
    devices
        .iter()
        .map(|device| device.properties().compute_units)
        .collect()
}

fn allowed_cpus() -> Vec<usize> {
    // SAFETY: an empty set is all zeros, and the size is the set's.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        assert_eq!(libc::sched_getaffinity(0, size_of_val(&set), &mut set), 0);
        (0..libc::CPU_SETSIZE as usize)
            .filter(|&cpu| libc::CPU_ISSET(cpu, &set))
            .collect()
    }
}

#[test]
fn partitions_have_the_sizes_asked_for() {
    let whole = device(7);
    assert_eq!(
        units(&whole.partition(Partition::Equally(3)).unwrap()),
        [3, 3]
    );
    let parts = whole.partition(Partition::ByCounts(vec![4, 1, 2])).unwrap();
    assert_eq!(units(&parts), [4, 1, 2]);
    assert_ne!(parts[1].properties().uuid, parts[2].properties().uuid);
    let nested = parts[0].partition(Partition::Equally(2)).unwrap();
    assert!(nested[1].is_part_of(&whole) && !nested[1].is_part_of(&parts[1]));
}

#[test]
fn impossible_partitions_are_refused() {
    let refusal = |partition| device(2).partition(partition).err().unwrap();
    assert!(matches!(
        refusal(Partition::Equally(0)),
        Error::InvalidValue(_)
    ));
    assert!(matches!(
        refusal(Partition::Equally(3)),
        Error::PartitionFailed(_)
    ));
    for counts in [vec![], vec![1, 0], vec![2, 1], vec![u32::MAX, 2]] {
        assert!(matches!(
            refusal(Partition::ByCounts(counts)),
            Error::InvalidPartitionCount(_)
        ));
    }
}

#[test]
fn a_sub_device_keeps_to_its_own_cpus() {
    let whole = Device::with_settings(Settings::default(), None);
    let mut seen = Vec::new();
    for part in whole.partition(Partition::Equally(1)).unwrap() {
        let (sender, receiver) = mpsc::channel();
        let report = Command::host_task(move || sender.send(allowed_cpus()).unwrap());
        Rig::on(part.clone()).run(Ok(report));
        assert_eq!(receiver.recv().unwrap(), part.cpus());
        seen.extend_from_slice(part.cpus());
    }
    seen.sort();
    assert_eq!(seen, whole.cpus());
}

#[test]
fn the_affinity_domains_on_offer_divide_the_device() {
    let whole = Device::with_settings(Settings::default(), None);
    let offered: Vec<_> = whole.domains().collect();
    for domain in Domain::ALL {
        let parts = whole.partition(Partition::ByDomain(Some(domain)));
        assert_eq!(parts.is_ok(), offered.contains(&domain));
        let Ok(parts) = parts else { continue };
        let mut cpus: Vec<_> = parts.iter().flat_map(|it| it.cpus().to_vec()).collect();
        cpus.sort();
        assert_eq!(cpus, whole.cpus());
        let total: u32 = units(&parts).iter().sum();
        assert_eq!(total, whole.properties().compute_units);
        assert!(parts.len() > 1 && parts[0].domains().all(|finer| finer != domain));
    }
    let next = whole.partition(Partition::ByDomain(None)).ok();
    assert_eq!(
        next.map(|parts| parts[0].parent().unwrap().1.clone()),
        offered.first().map(|&it| Partition::ByDomain(Some(it)))
    );
    assert_eq!(device(1).domains().count(), 0);
}

#[test]
fn a_context_takes_only_its_devices_and_their_parts() {
    let whole = device(2);
    let parts = whole.partition(Partition::Equally(1)).unwrap();
    let context = Context::new(&[whole.clone(), whole]).unwrap();
    assert_eq!(context.devices().len(), 1);
    assert!(Queue::new(&context, &parts[0], IN_ORDER).is_ok());
    let narrow = Context::new(&parts[..1]).unwrap();
    assert_eq!(
        Queue::new(&narrow, &parts[1], IN_ORDER).err(),
        Some(Error::DeviceNotInContext)
    );
    assert!(Context::new(&[]).is_err());
}

#[test]
fn the_device_follows_the_affinity_mask() {
    in_own_process(&[("URSA_THREADS", "")], || {
        let cpu = *allowed_cpus().last().unwrap();
        // SAFETY: an empty set is all zeros, and the size is the set's.
        unsafe {
            let mut set: libc::cpu_set_t = std::mem::zeroed();
            libc::CPU_SET(cpu, &mut set);
            assert_eq!(
                libc::sched_setaffinity(libc::getpid(), size_of_val(&set), &set),
                0
            );
        }
        let device = Device::root().unwrap();
        assert_eq!(
            (device.properties().compute_units, device.cpus()),
            (1, &[cpu][..])
        );
    });
}

#[test]
fn the_thread_count_can_be_set() {
    in_own_process(&[("URSA_THREADS", "5")], || {
        assert_eq!(Device::root().unwrap().properties().compute_units, 5);
    });
}

#[test]
fn a_bad_thread_count_is_named_once() {
    let output = in_own_process(&[("URSA_THREADS", "0")], || {
        assert!(Device::root().is_err() && Device::root().is_err());
    });
    let expected = "ursa: URSA_THREADS=0 is not usable: it must be a number from 1 to 4096\n";
    assert_eq!(String::from_utf8_lossy(&output.stderr), expected);
}
