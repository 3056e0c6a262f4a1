// The members of the APIs' structs that get values, each with words that say what kind it is.
// A count comes before its list.

MEMBER(flags, "flags");
MEMBER(hints, "flags");
MEMBER(memoryAccess, "flags");
MEMBER(align, "flags");
MEMBER(type, "");
MEMBER(id, "");
MEMBER(isNativeHandleOwned, "");
MEMBER(isUpdatable, "");
MEMBER(isInOrder, "");
MEMBER(enableProfiling, "");
MEMBER(pHost, "");
MEMBER(origin, "offset");
MEMBER(size, "");
MEMBER(pValue, "pArgValue");
MEMBER(pDeviceTargetSpec, "");
MEMBER(value.equally, "");
MEMBER(pProperties, "");
MEMBER(PropCount, "count");

MEMBER(x, "offset");
MEMBER(y, "offset");
MEMBER(z, "offset");
MEMBER(width, "region");
MEMBER(height, "region");
MEMBER(depth, "region");
MEMBER(arraySize, "region");
MEMBER(rowPitch, "pitch");
MEMBER(slicePitch, "pitch");
MEMBER(channelOrder, "");
MEMBER(channelType, "");
MEMBER(normalizedCoords, "");
MEMBER(addressingMode, "");
MEMBER(filterMode, "");

MEMBER(image_type, "cl_mem_object_type");
MEMBER(image_width, "region");
MEMBER(image_height, "region");
MEMBER(image_depth, "region");
MEMBER(image_array_size, "region");
MEMBER(image_row_pitch, "pitch");
MEMBER(image_slice_pitch, "pitch");
MEMBER(image_channel_order, "cl_channel_order");
MEMBER(image_channel_data_type, "cl_channel_type");
MEMBER(buffer, "optional");

MEMBER(hCommand, "");
MEMBER(hNewKernel, "optional");
MEMBER(newWorkDim, "dim");
MEMBER(pNewGlobalWorkOffset, "offset");
MEMBER(pNewGlobalWorkSize, "work_size");
MEMBER(pNewLocalWorkSize, "work_size");
MEMBER(numNewMemObjArgs, "list count");
MEMBER(pNewMemObjArgList, "list");
MEMBER(numNewPointerArgs, "list count");
MEMBER(pNewPointerArgList, "list");
MEMBER(numNewValueArgs, "list count");
MEMBER(pNewValueArgList, "list");
MEMBER(argIndex, "");
MEMBER(argSize, "");
MEMBER(hNewMemObjArg, "");
MEMBER(pNewPointerArg, "pArgValue");
MEMBER(pNewValueArg, "pArgValue");
