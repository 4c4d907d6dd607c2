"""The one error that users are meant to see."""

import errno

from tui_nlp.language import Bilingual, Text, render

CHINESE_REASONS = {  # Python words the system's errors in English whatever the locale
    errno.EACCES: "没有权限", errno.EPERM: "不允许此操作", errno.ENOENT: "文件或文件夹不存在",
    errno.EISDIR: "这是一个文件夹", errno.ENOTDIR: "路径中有一段不是文件夹", errno.EEXIST: "已有同名文件",
    errno.ENOSPC: "磁盘已满", errno.EROFS: "文件系统只读", errno.ENAMETOOLONG: "文件名太长",
    errno.EADDRINUSE: "端口已被占用", errno.EADDRNOTAVAIL: "这不是本机的地址",
}  # fmt: skip


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the remedy, in the reader's language."""

    def __init__(self, message: Text) -> None:
        super().__init__(message)
        self.message = message

    def __str__(self) -> str:
        return render(self.message)


def reason_of(error: Exception) -> Text:
    """Why the system refused, in a few words."""
    english = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return Bilingual(english, CHINESE_REASONS.get(getattr(error, "errno", 0), english))
