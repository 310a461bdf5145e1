// Windows 10's source of random bytes, which Rust's hash maps take their keys from. Debian 12's Wine lacks it.

#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T size) { return RtlGenRandom(bytes, (ULONG)size); }
