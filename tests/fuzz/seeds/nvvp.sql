-- A made-up database in nvprof's layout. `sqlite3 nvvp.db < nvvp.sql` makes the fuzzer's seed from it.
PRAGMA page_size = 512;
CREATE TABLE StringTable(_id_ INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringTable VALUES (1, '_Z5scalePf'), (2, 'Tesla P100-PCIE-16GB'), (3, 'solve');
CREATE TABLE CUPTI_ACTIVITY_KIND_DEVICE(id, name, numMultiprocessors, coreClockRate, computeCapabilityMajor, computeCapabilityMinor);
INSERT INTO CUPTI_ACTIVITY_KIND_DEVICE VALUES (0, 2, 56, 1328500, 6, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL(start, end, deviceId, streamId, correlationId, name, gridX, gridY, gridZ,
  blockX, blockY, blockZ, registersPerThread, staticSharedMemory, dynamicSharedMemory);
INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (120000, 150000, 0, 7, 2, 1, 64, 2, 1, 128, 1, 1, 24, 100, 28),
  (151000, 181000, 0, 7, 3, 1, 64, 2, 1, 128, 1, 1, 24, 100, 28);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(start, end, deviceId, streamId, correlationId, bytes, copyKind, srcKind, dstKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (101000, 109000, 0, 7, 1, 65536, 1, 1, 3);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(cbid, start, end, threadId, correlationId);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (31, 100000, 110000, 5, 1), (211, 112000, 115000, 5, 2), (211, 116000, 119000, 5, 3),
  (165, 120000, 182000, 5, 4);
CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER(id, timestamp, name);
INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (1, 111000, 3), (1, 183000, 0);
