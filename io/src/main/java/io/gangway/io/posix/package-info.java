/** Optional hints to Linux's page cache, through jnr-posix. */
@NullMarked
package io.gangway.io.posix;

import org.jspecify.annotations.NullMarked;
