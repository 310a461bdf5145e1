// y = a * x + y. saxpy.hsaco beside this file was made with Debian's clang-22 and lld-22:
//
//   clang-22 --target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -flto saxpy.cl -o saxpy.hsaco

kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void saxpy(global float *y, global const float *x, float a, uint count) {
    uint i = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();
    if (i < count)
        y[i] = a * x[i] + y[i];
}
