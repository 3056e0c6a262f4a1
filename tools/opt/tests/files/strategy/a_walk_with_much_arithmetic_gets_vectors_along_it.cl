// Lanes would gather and scatter the rows. A chain from one element to the next leaves no other way.

kernel void walk(global float *rows, int n) {
    global float *row = rows + get_global_id(0) * n;
    for (int i = 0; i < n; i++) row[i] = exp(row[i]);
}

kernel void chain(global float *rows, int n) {
    global float *row = rows + get_global_id(0) * n;
    float last = 0;
    for (int i = 0; i < n; i++) row[i] = last = exp(row[i] - last);
}

// $ ursa-opt --tier quick summary
// @walk: width 1 (Walks)
// @chain: width 8 (Registers)
