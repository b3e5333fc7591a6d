namespace Antmicro.Renode.Peripherals.Pqboot
{
    using Antmicro.Renode.Core;
    using Antmicro.Renode.Peripherals.Bus;
    using Antmicro.Renode.Peripherals.IRQControllers;

    // Renode's NVIC, which lacks NSACR. The non-secure world has the FPU whatever that holds.
    public class TrustZoneNvic : NVIC, IDoubleWordPeripheral
    {
        public TrustZoneNvic(IMachine machine, ulong systickFrequency, byte priorityMask)
            : base(machine, systickFrequency, priorityMask)
        {
        }

        public new uint ReadDoubleWord(long offset) =>
            offset == NonSecureAccess ? access : base.ReadDoubleWord(offset);

        public new void WriteDoubleWord(long offset, uint value)
        {
            if(offset == NonSecureAccess)
            {
                access = value;
                return;
            }
            base.WriteDoubleWord(offset, value);
        }

        public new void Reset()
        {
            access = 0;
            base.Reset();
        }

        private const long NonSecureAccess = 0xD8C;

        private uint access;
    }
}
