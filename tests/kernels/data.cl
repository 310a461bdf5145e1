// Constants, variables, pointers to both and to functions, and calls through those, for the checks of edits.

constant float weights[8] = {1, 2, 3, 5, 8, 13, 21, 34};
global int calls;
global int *global counter = &calls;

__attribute__((noinline)) static float weigh(global float *data, int index) {
    return data[index] * weights[index & 7] + data[index + 1];
}

__attribute__((noinline)) float count(global float *data, int index) {
    *counter += 1;
    return weigh(data, index) + __builtin_sqrtf(data[2 * index]);
}

kernel void smooth(global float *data, global const float *other, int length) {
    int lane = __builtin_amdgcn_workitem_id_x();
    for (int i = 0; i < length; i++)
        if (other[i] + other[i + 64] + other[i + 128] > lane)
            data[lane] += count(data, i) * weigh(data, lane);
}

kernel void spell(global char *text, int index) {
    text[0] = "a constant without a name"[index];
}
