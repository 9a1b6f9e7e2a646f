#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace rocm_doctor {

// Reads little-endian fields from borrowed bytes. Past the end every field is zero or empty and `ok`
// turns false for good, so a parser reads a whole record and then asks once.
class ByteReader {
public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

  std::uint16_t u16() { return number<std::uint16_t>(); }
  std::uint32_t u32() { return number<std::uint32_t>(); }
  std::uint64_t u64() { return number<std::uint64_t>(); }

  std::string_view bytes(std::uint64_t count)
  {
    ok_ = ok_ && count <= left();
    if (!ok_) {
      return {};
    }
    position_ += count;
    return bytes_.substr(position_ - count, count);
  }

  // Up to the next NUL, which is passed over.
  std::string_view c_string()
  {
    const std::string_view text = bytes(bytes_.substr(position_).find('\0'));
    skip(1);
    return text;
  }

  void skip(std::uint64_t count) { bytes(count); }

  void seek(std::uint64_t position)
  {
    ok_ = ok_ && position <= bytes_.size();
    position_ = ok_ ? position : position_;
  }

  bool ok() const { return ok_; }
  std::size_t position() const { return position_; }
  std::size_t left() const { return bytes_.size() - position_; }

private:
  template <class Number>
  Number number()
  {
    static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    Number value = 0;
    if (const std::string_view field = bytes(sizeof value); ok_) {
      std::memcpy(&value, field.data(), field.size());
    }
    return value;
  }

  std::string_view bytes_;
  std::size_t position_ = 0;
  bool ok_ = true;
};

} // namespace rocm_doctor
