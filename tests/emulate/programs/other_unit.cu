static __device__ int step = 5;

static __global__ void add(int* value) { *value += step; }

void add_five(int* value) { add<<<1, 1>>>(value); }
