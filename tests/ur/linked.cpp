#include "door.hpp"

void test::open_door() {
#define FUNCTION(name) name.bind(::name);
#include "functions.inc"
}
