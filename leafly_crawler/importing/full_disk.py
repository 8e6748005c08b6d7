"""An import writes while it reads. A failure to write is no fault of the file that was being read."""

import errno

_OF_WRITING = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def is_failed_write(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _OF_WRITING
