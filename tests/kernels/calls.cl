// A loop, a call and two kernels, for the checks of `clang -S` output.

__attribute__((noinline)) float square_plus(float x, float y) {
    return x * x + y;
}

kernel void accumulate(global float *data, int count) {
    int lane = __builtin_amdgcn_workitem_id_x();
    for (int i = 0; i < count; i++)
        if (data[i] > lane)
            data[lane] = square_plus(data[i], data[lane]);
}

kernel void clear(global double *data) {
    data[__builtin_amdgcn_workitem_id_x()] = 0.1;
}
