/* base/version.h: the version of this release. */
#ifndef BASE_VERSION_H
#define BASE_VERSION_H

#define KLAMM_VERSION "0.1.0"

#endif
