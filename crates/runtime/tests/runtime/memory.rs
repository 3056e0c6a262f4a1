use std::collections::HashSet;
use std::sync::{Arc, mpsc};

use ursa_runtime::virtual_memory::{self, PhysicalMemory, Protection};
use ursa_runtime::{
    Access, Allocation, AllocationKind, AllocationRequest, Command, Error, Event, Kernel, NdRange,
    Program, Span, UsmPool, UsmPoolOptions,
};

use crate::rig::{Rig, Start, eventually, in_own_process};

fn request(size: usize) -> AllocationRequest {
    AllocationRequest {
        size,
        ..Default::default()
    }
}

#[test]
fn allocations_are_aligned_and_writable_to_the_end() {
    let rig = Rig::new(2);
    let mebibyte = 1 << 20;
    for size in [
        1,
        65_535,
        65_536,
        mebibyte - 4224,
        mebibyte,
        2 * mebibyte - 1,
        5 * mebibyte,
    ] {
        for alignment in [0, 1, 256, 8192, 4 * mebibyte] {
            let address = rig
                .context
                .allocate(AllocationRequest {
                    alignment,
                    ..request(size)
                })
                .unwrap();
            assert!(address.addr().is_multiple_of(alignment.max(128)));
            // SAFETY: it is USM.
            let last = unsafe { Span::host(address.add(size - 1), 1) }.unwrap();
            rig.run(Command::fill(last.clone(), &[7]));
            assert_eq!(rig.read(last), [7]);
            rig.context.free(address).unwrap();
        }
    }
}

#[test]
fn small_allocations_start_as_zeros() {
    let rig = Rig::new(1);
    for size in [1, 532, 65_535, 65_536, 100_000, 256 << 10].repeat(3) {
        let address = rig.allocate(size);
        // SAFETY: it is USM.
        let span = unsafe { Span::host(address, size) }.unwrap();
        assert!(rig.read(span.clone()) == vec![0; size]);
        rig.run(Command::fill(span, &[7]));
        rig.context.free(address).unwrap();
    }
}

#[test]
fn a_command_can_free_more_than_is_ever_held_back() {
    in_own_process(&[], || {
        let rig = Rig::new(2);
        let blocks: Vec<_> = (0..10).map(|_| rig.allocate(64 << 20) as usize).collect();
        let (context, first) = (rig.context.clone(), blocks[0]);
        let free = move || (blocks.iter()).for_each(|&it| context.free(it as *mut u8).unwrap());
        rig.run(Ok(Command::host_task(free)));
        assert!(rig.context.allocation_at(first as *const u8).is_none());
    });
}

#[test]
fn the_private_memory_of_a_launch_goes_back_to_the_system() {
    let resident_bytes = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let mut words = status.split_whitespace().skip_while(|&it| it != "RssAnon:");
        words.nth(1).unwrap().parse::<usize>().unwrap() << 10
    };
    in_own_process(&[], || {
        let rig = Rig::new(2);
        let source = "kernel void k(global uint *out) {
            uint own[1 << 16];
            for (uint i = 0; i < 1 << 16; i++) own[i] = i + out[1];
            barrier(CLK_GLOBAL_MEM_FENCE);
            out[0] = own[out[1]];
        }";
        let program = Program::from_source(&rig.context, source.as_bytes()).unwrap();
        program.build("").unwrap();
        let (kernel, out) = (Kernel::new(&program, "k").unwrap(), rig.words(&[0, 3]));
        kernel.set_argument(0, out.argument()).unwrap();
        let before = resident_bytes();
        let launched = rig
            .queue
            .start(&kernel, &NdRange::new(&[512], Some(&[512])), &[]);
        launched.unwrap().wait().unwrap();
        assert_eq!(out.get(0), 6);
        eventually(|| resident_bytes() < before + (64 << 20));
    });
}

#[test]
fn bad_allocations_are_refused() {
    let context = Rig::new(1).context;
    for size in [0, usize::MAX] {
        assert!(matches!(
            context.allocate(request(size)),
            Err(Error::AllocationSize { .. })
        ));
    }
    let odd = AllocationRequest {
        alignment: 24,
        ..request(8)
    };
    assert_eq!(context.allocate(odd), Err(Error::InvalidAlignment(24)));
}

#[test]
fn an_allocation_is_found_from_any_of_its_bytes_in_its_own_context() {
    let (rig, other) = (Rig::new(1), Rig::new(1));
    let device = Some(rig.device.clone());
    let wanted = AllocationRequest {
        kind: AllocationKind::Device,
        device,
        ..request(100)
    };
    let address = rig.context.allocate(wanted).unwrap();
    let found = rig.context.allocation_at(address.wrapping_add(99)).unwrap();
    assert_eq!(
        (found.address(), found.size(), found.kind()),
        (address, 100, AllocationKind::Device)
    );
    assert!(Arc::ptr_eq(found.device().unwrap(), &rig.device));
    assert!(
        rig.context
            .allocation_at(address.wrapping_add(100))
            .is_none()
    );
    assert!(other.context.allocation_at(address).is_none());
    // SAFETY: it is USM.
    let past_the_end = unsafe { Span::host(address.add(60), 41) };
    assert!(matches!(past_the_end, Err(Error::OutOfBounds(_))));
}

#[test]
fn only_the_start_of_live_usm_can_be_freed() {
    let (rig, other) = (Rig::new(1), Rig::new(1));
    let (address, buffer) = (rig.allocate(64), rig.buffer(&[0; 8]));
    assert_eq!(
        Allocation::containing(buffer.address()).unwrap().kind(),
        AllocationKind::Buffer
    );
    assert!(rig.context.free(buffer.address()).is_err());
    assert!(rig.context.free(address.wrapping_add(1)).is_err());
    assert!(other.context.free(address).is_err());
    assert_eq!(rig.context.free(address), Ok(()));
    assert_eq!(
        rig.context.free(address),
        Err(Error::UnknownAllocation(address.addr()))
    );
}

#[test]
fn large_allocations_are_staggered_and_reused() {
    in_own_process(&[], || {
        let rig = Rig::new(1);
        let arrays: Vec<_> = (0..8).map(|_| rig.allocate(4 << 20)).collect();
        let page_offsets: HashSet<_> = arrays.iter().map(|array| array.addr() % 4096).collect();
        assert_eq!(page_offsets.len(), arrays.len());
        rig.context.free(arrays[3]).unwrap();
        assert_eq!(rig.allocate((4 << 20) + 1000), arrays[3]);
    });
}

#[test]
fn freed_memory_outlives_the_commands_in_flight() {
    let rig = Rig::new(2);
    let pool = UsmPool::new(UsmPoolOptions::default());
    let pooled = || {
        rig.context.allocate(AllocationRequest {
            pool: Some(pool.clone()),
            ..request(10)
        })
    };
    let gate = Event::user();
    // A released queue counts too.
    let queue = rig.another_queue(crate::rig::OUT_OF_ORDER);
    queue
        .enqueue(Command::nothing(), std::slice::from_ref(&gate))
        .unwrap();
    queue
        .free(pooled().unwrap(), std::slice::from_ref(&gate))
        .unwrap();
    drop(queue);
    rig.context.free(pooled().unwrap()).unwrap();
    // The pool is credited at once, but each allocation holds it for as long as it lives.
    let allocations = || std::sync::Arc::strong_count(&pool) - 1;
    assert_eq!((pool.usage().used_bytes, allocations()), (0, 2));
    gate.set_status(Ok(())).unwrap();
    assert_eq!((pool.usage().peak_bytes, allocations()), (10, 0));
}

#[test]
fn large_freed_memory_waits_only_for_the_commands_that_came_after_it() {
    let rig = Rig::new(2);
    let pool = UsmPool::new(UsmPoolOptions::default());
    let queue = rig.another_queue(crate::rig::OUT_OF_ORDER);
    let [earlier, later] = [[Event::user()], [Event::user()]];
    queue.enqueue(Command::nothing(), &earlier).unwrap();
    let pooled = AllocationRequest {
        pool: Some(pool.clone()),
        ..request(64 << 20)
    };
    let address = rig.context.allocate(pooled).unwrap();
    queue.enqueue(Command::nothing(), &later).unwrap();
    rig.context.free(address).unwrap();
    assert_eq!(Arc::strong_count(&pool), 2);
    later[0].set_status(Ok(())).unwrap();
    assert_eq!(Arc::strong_count(&pool), 1);
}

#[test]
fn a_pool_zeroes_and_limits_its_allocations_and_a_context_frees_them() {
    let rig = Rig::new(1);
    let pool = UsmPool::new(UsmPoolOptions {
        zero_initialise: true,
        max_bytes: Some(100_000),
    });
    let pooled = |size| {
        rig.context.allocate(AllocationRequest {
            pool: Some(pool.clone()),
            ..request(size)
        })
    };
    let dirty = rig.words(&[!0; 20_000]);
    rig.context.free(dirty.pointer()).unwrap();
    // SAFETY: it is USM.
    let span = unsafe { Span::host(pooled(80_000).unwrap(), 80_000) }.unwrap();
    assert_eq!(rig.read(span), [0; 80_000]);
    assert!(matches!(pooled(20_001), Err(Error::OutOfMemory(_))));
    drop(rig);
    assert_eq!(pool.usage().used_bytes, 0);
}

#[test]
fn a_sub_buffer_is_a_checked_view_of_its_parent() {
    let rig = Rig::new(1);
    let buffer = rig.buffer(&[1, 2, 3, 4, 5, 6]);
    let part = buffer.sub_buffer(Some(Access::ReadOnly), 2, 3).unwrap();
    assert_eq!(part.parent().unwrap().1, 2);
    assert!(matches!(part.span(1, 3), Err(Error::OutOfBounds(_))));
    assert_eq!(
        part.sub_buffer(None, 0, 1).err(),
        Some(Error::NestedSubBuffer)
    );
    assert!(matches!(
        buffer.sub_buffer(None, usize::MAX, 2),
        Err(Error::OutOfBounds(_))
    ));
    assert!(matches!(
        buffer.sub_buffer(None, 0, 0),
        Err(Error::AllocationSize { .. })
    ));
    drop(buffer);
    assert_eq!(rig.read(part.span(0, 3).unwrap()), [3, 4, 5]);
}

#[test]
fn mappings_are_counted() {
    let buffer = Rig::new(1).buffer(&[0; 16]);
    let mapped = buffer.map(4, 8).unwrap();
    assert_eq!(
        (mapped.addr(), buffer.map_count()),
        (buffer.address().addr() + 4, 1)
    );
    assert!(buffer.map(12, 5).is_err() && buffer.unmap(buffer.address()).is_err());
    assert_eq!((buffer.unmap(mapped), buffer.map_count()), (Ok(()), 0));
}

#[test]
fn destructors_run_in_reverse_after_the_last_command() {
    let rig = Rig::new(2);
    let buffer = rig.buffer(&[0; 4]);
    let (sender, receiver) = mpsc::channel();
    for number in 0..2 {
        let sender = sender.clone();
        buffer.on_destroy(move || sender.send(number).unwrap());
    }
    let gate = [Event::user()];
    let fill = Command::fill(buffer.span(0, 4).unwrap(), &[1]).unwrap();
    let event = rig.queue.enqueue(fill, &gate).unwrap();
    drop(buffer);
    assert!(receiver.try_recv().is_err());
    gate[0].set_status(Ok(())).unwrap();
    event.wait().unwrap();
    assert_eq!(receiver.try_iter().collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn physical_memory_shows_wherever_it_is_mapped() {
    let (rig, page) = (Rig::new(1), virtual_memory::granularity());
    let physical = PhysicalMemory::new(&rig.device, 2 * page).unwrap();
    let start = virtual_memory::reserve(std::ptr::null(), 4 * page).unwrap();
    let at = |index: usize| start.wrapping_add(index * page);
    let protections = || [0, 1, 2, 3].map(|index| virtual_memory::protection(at(index)).unwrap());
    virtual_memory::map(at(0), 2 * page, &physical, 0, Protection::ReadWrite).unwrap();
    virtual_memory::map(at(3), page, &physical, page, Protection::ReadOnly).unwrap();
    // SAFETY: both pages are mapped, the first of them for writing.
    let seen = unsafe {
        at(1).write_volatile(42);
        at(3).read_volatile()
    };
    assert_eq!(seen, 42);

    use Protection::{None, ReadOnly, ReadWrite};
    virtual_memory::protect(at(0), page, ReadOnly).unwrap();
    assert_eq!(protections(), [ReadOnly, ReadWrite, None, ReadOnly]);
    assert!(matches!(
        virtual_memory::protect(at(1), 2 * page, ReadOnly),
        Err(Error::NotMapped(_))
    ));
    assert!(virtual_memory::map(at(3), 2 * page, &physical, 0, ReadOnly).is_err());
    assert!(virtual_memory::map(at(0), 2 * page, &physical, page, ReadOnly).is_err());
    assert!(virtual_memory::unmap(start.wrapping_add(1), page).is_err());
    virtual_memory::unmap(at(1), 3 * page).unwrap();
    assert_eq!(protections(), [ReadOnly, None, None, None]);
    assert!(virtual_memory::free(start, page).is_err());
    virtual_memory::free(start, 4 * page).unwrap();
    assert!(virtual_memory::protection(start).is_err());
}
