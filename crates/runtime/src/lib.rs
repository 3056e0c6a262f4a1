//! Devices, memory, programs, queues and events, independent of any C API.
