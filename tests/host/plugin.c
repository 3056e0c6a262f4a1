/* A library that calls back into the test while `dlopen` or `dlclose` holds the loader's lock. */

void under_loader_lock(void);

__attribute__((constructor)) static void on_load(void) { under_loader_lock(); }

__attribute__((destructor)) static void on_unload(void) { under_loader_lock(); }
