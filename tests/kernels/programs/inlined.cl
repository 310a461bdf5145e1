// Inlined calls, loops and a variable, which give debug information ranges, locations and addresses of data.

global float scale = 2;

static float weigh(global float *data, int at) {
    float weight = data[at] * scale;
    return weight > 1 ? weight + data[at + 7] : weight;
}

__attribute__((noinline)) float total(global float *data, int count) {
    float sum = 0, parts[9];
    for (int i = 0; i < count; i++)
        parts[i % 9] = sum += weigh(data, i);
    return sum + parts[count % 9];
}

kernel void balance(global float *data, int count) {
    int lane = __builtin_amdgcn_workitem_id_x();
    float own = weigh(data, lane);
    if (own > 3)
        own += total(data, count);
    data[lane] = own + weigh(data, count);
}
